// Built-ins: the generator beneath vm/scheme/random.scm, which checks the arguments.
//
// It is Blackman and Vigna's xoshiro256**, whose state is four words, not all zero, in a
// bytevector. It is not for cryptography.

#include "vm/number/tower.h"

#include <errno.h>
#include <unistd.h>

enum {
  STATE_WORDS = 4,
  STATE_BYTES = STATE_WORDS * sizeof(uint64_t),
  WORD_BITS = 64,
  FRACTION_BITS = 52,
};

static bool is_state(Value value) {
  return is_bytevector(value) && object_length(value) == STATE_BYTES;
}

static uint64_t *words_of(Value state) {
  return (uint64_t *)as_bytevector(state)->bytes;
}

static uint64_t *state_argument(Vm *vm, const Value *argv) {
  return words_of(checked_argument(vm, argv, 0, is_state, "a generator's state"));
}

static uint64_t rotate_left(uint64_t word, int count) {
  return word << count | word >> (WORD_BITS - count);
}

static uint64_t next_word(uint64_t *state) {
  uint64_t result = rotate_left(state[1] * 5, 7) * 9;
  uint64_t shifted = state[1] << 17;
  state[2] ^= state[0];
  state[3] ^= state[1];
  state[1] ^= state[2];
  state[0] ^= state[3];
  state[2] ^= shifted;
  state[3] = rotate_left(state[3], 45);
  return result;
}

// Seeding.

// A step of SplitMix64: a bijection in which every bit of the input affects all of the output.
static uint64_t mix(uint64_t word) {
  word += 0x9E3779B97F4A7C15;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

BUILTIN(seeded, "%seeded-generator", 1, 1, "string", "The state that this text stands for.") {
  const String *seed = string_argument(vm, argv, 0);
  Value state = tag_object(allocate_object(vm, TYPE_BYTEVECTOR, STATE_BYTES));
  for (size_t i = 0; i < STATE_WORDS; i++) {
    uint64_t word = mix(i);
    for (size_t j = 0; j < header_length(seed->header); j++)
      word = mix(word ^ seed->chars[j]);
    words_of(state)[i] = word;
  }
  return state;
}

BUILTIN(unpredictable, "%unpredictable-generator", 0, 0, "", "A state from the system's entropy.") {
  Value state = tag_object(allocate_object(vm, TYPE_BYTEVECTOR, STATE_BYTES));
  if (getentropy(words_of(state), STATE_BYTES) != 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "cannot get random bytes: %s", strerror(errno));
  return state;
}

// Drawing. An integer takes as many bits as its limit has, until they fall below it; so there is no
// bias, and it takes fewer than two tries on average.

static Value fixnum_below(uint64_t *state, uint64_t limit) {
  int unused_bits = __builtin_clzll((limit - 1) | 1);
  for (;;) {
    uint64_t drawn = next_word(state) >> unused_bits;
    if (drawn < limit)
      return make_fixnum((int64_t)drawn);
  }
}

static Value bignum_below(Vm *vm, uint64_t *state, Value limit) {
  mp_size_t size = as_bignum(limit)->size;
  int unused_bits = __builtin_clzll(as_bignum(limit)->limbs[size - 1]);
  mpz_ptr drawn = integer_workspace(vm)->first;
  do {
    mp_limb_t *limbs = mpz_limbs_write(drawn, size);
    for (mp_size_t i = 0; i < size; i++)
      limbs[i] = next_word(state);
    limbs[size - 1] >>= unused_bits;
    mpz_limbs_finish(drawn, size);
  } while (mpz_cmp(drawn, AS_MPZ(limit)) >= 0);
  return integer_take(vm, drawn);
}

static bool is_limit(Value value) {
  return is_exact_integer(value) && integer_sign(value) > 0;
}

BUILTIN(integer, "%random-integer", 2, 2, "state limit", "An integer from 0 up to the limit.") {
  uint64_t *state = state_argument(vm, argv);
  Value limit = checked_argument(vm, argv, 1, is_limit, "a positive exact integer");
  return is_fixnum(limit) ? fixnum_below(state, (uint64_t)fixnum_value(limit))
                          : bignum_below(vm, state, limit);
}

BUILTIN(real, "%random-real", 1, 1, "state", "A double between 0 and 1, and neither of them.") {
  uint64_t drawn = next_word(state_argument(vm, argv)) >> (WORD_BITS - FRACTION_BITS);
  return make_flonum(vm, ((double)drawn + 0.5) / (double)(1ULL << FRACTION_BITS));
}
