// Hashes that tell all keys apart, and that stay the same when objects move. Unlike those of
// hash.h they allocate, and take time in proportion to the key's size.
#pragma once

#include "vm/hash/hash.h"

// A fixnum that no other object has. Addresses change, so an object is numbered when first asked.
Value identity_of(Vm *vm, Value object);

// A well-scattered code, which comes from no address and depends on the whole value.
uint32_t lasting_hash(Vm *vm, Value value, Equivalence equivalence);

// A hash that agrees with `equal?` and depends on every part of a structure, those that only `eq?`
// tells apart included. Of a circular structure it reads the parts nearest the top.
uint32_t hash_whole(Vm *vm, Value structure);
