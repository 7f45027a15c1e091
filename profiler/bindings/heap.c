// The procedures of (sonde profile) that take a census of the heap, and give its rows as data.

#include "profiler/analysis/live_data.h"
#include "profiler/bindings/fields.h"
#include "profiler/heap_profiler.h"

CONTROL_BUILTIN(heap_profile, "%profile:heap-profile", 0, MANY, "option ...",
                "Prints what holds the live data, and returns that profile. It takes the options "
                "of ,heap.") {
  OptionValues options = options_from_arguments(vm, heap_options, argc, argv);
  return heap_profile(vm, (ProfileRequest){&options, .port = current_output_port(vm)});
}

static const Profile *census_argument(Vm *vm, const Value *argv, size_t index) {
  const Profile *profile = profile_argument(vm, argv, index);
  if (profile->mode != MODE_HEAP)
    raise_wrong_type(vm, index, argv[index], "a profile of the heap");
  return profile;
}

static Value with_term(Vm *vm, const Profile *profile, TermId id, Bulk bulk, Value rest) {
  const HeapTerm *term = &profile->heap.terms.items[id];
  SourceId source = position_source(term->position);
  const char *file = source ? profile->listings.sources.items[source - 1].name : NULL;
  rest = cons(vm, count_field(vm, "objects", bulk.objects), rest);
  rest = cons(vm, count_field(vm, "bytes", bulk.bytes), rest);
  rest = cons(vm, symbol_field(vm, "kind", term_kind_names[term->kind]), rest);
  return cons(vm, symbol_field(vm, "name", term->name),
              cons(vm, source_field(vm, file, term->position), rest));
}

// The tree is at most MAX_RETAINER_DEPTH deep.
static Value rows_beneath(Vm *vm, const Profile *profile, const HeapBranch *branches,
                          uint32_t parent) {
  ListBuilder rows = EMPTY_LIST_BUILDER;
  for (uint32_t i = branches[parent].first_child; i != 0; i = branches[i].next_sibling) {
    TermId sharer = branches[i].sharer;
    Value rest = LIST(vm,
                      sharer == NO_INDEX
                          ? field(vm, "shared-with", VALUE_FALSE)
                          : symbol_field(vm, "shared-with", profile->heap.terms.items[sharer].name),
                      field(vm, "children", rows_beneath(vm, profile, branches, i)));
    list_add(vm, &rows, with_term(vm, profile, branches[i].term, branches[i].sum.now, rest));
  }
  return rows.head;
}

CONTROL_BUILTIN(profile_retainers, "%profile:profile-retainers", 1, 1, "profile",
                "The roots of a profile of the heap, largest first, each with name, source, kind, "
                "the bytes and objects that it retains, shared-with and children.") {
  const Profile *profile = census_argument(vm, argv, 0);
  return rows_beneath(vm, profile, retainer_branches(vm, profile, NULL).items, 0);
}

CONTROL_BUILTIN(profile_types, "%profile:profile-types", 1, 1, "profile",
                "The rows of the types view, each with name, source, kind, bytes and objects.") {
  const Profile *profile = census_argument(vm, argv, 0);
  LiveRows types = type_rows(vm, profile, NULL, EVERYTHING);
  Value rows = VALUE_NULL;
  for (size_t i = types.count; i-- > 0;)
    rows = cons(vm, with_term(vm, profile, types.items[i].term, types.items[i].sum.now, VALUE_NULL),
                rows);
  return rows;
}
