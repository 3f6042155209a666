// The library behind odd.h.
#include "odd.h"

struct toyBox_st {
  int base;
};

toyResult yield(int def, int complex, int _entry, int args, int* status_out) {
  *status_out = 1000 * def + 100 * complex + 10 * _entry + args;
  return TOY_OK;
}

toyResult toyCreate(toyBox* box, const lambda* object) {
  static struct toyBox_st only;
  only.base = object->from + object->in[1] + object->cls + object->getPtr + object->print;
  *box = &only;
  return TOY_OK;
}

toyResult toyGetSum(toyBox box, const int* items, int count, int* sum) {
  *sum = box->base;
  for (int index = 0; index < count; ++index) *sum += items[index];
  return TOY_OK;
}

toyResult table(toyWord word) { return word == mro ? TOY_OK : TOY_FAILED; }

toyResult toyGetBits(const toyBits* bits, long long* sum) {
  *sum = bits->low + 10LL * bits->middle + (long long)bits->high;
  return TOY_OK;
}

toyResult toyGetStore(toyBox box, int** store) {
  *store = &box->base;
  return TOY_OK;
}

toyResult toyGetFirst(toyBox* box, int* base) {
  *base = (*box)->base;
  return TOY_OK;
}
