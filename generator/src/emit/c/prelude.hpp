
#include <vector>
using std::vector;
template <class Data> struct Record { long label; Data data; long count; };
template <class Inner> struct Outer {
  Inner *inner = new Inner;
  ~Outer() { delete inner; }
};

// Containers are filled from the runtime's arrays before a call, and shown to it afterwards.
enum { WHOLE = -1 };
EXTERN long length_of(int array, long row), count_of(int array, long row), label_of(int array, long row);
EXTERN void load_cells(int array, long row, void *cells), observe_cells(int array, const void *cells, long length);
#pragma clang optimize off
template <class Data> void load(Record<Data> &, int, long);
template <class Data> void observe_all(const Record<Data> &, int);
template <class T> void load(vector<T> &all, int array, long row) {
  vector<T>(length_of(array, row)).swap(all);
  if constexpr (__is_arithmetic(T)) load_cells(array, row, all.data());
  else for (unsigned long r = 0; r < all.size(); r++) load(all[r], array, r);
}
template <class T> void observe_all(const vector<T> &all, int array) {
  if constexpr (__is_arithmetic(T)) observe_cells(array, all.data(), all.size());
  else for (unsigned long r = 0; r < all.size(); r++) observe_all(all[r], array);
}
template <class Data> void load(Record<Data> &record, int array, long row) {
  record.label = label_of(array, row), record.count = count_of(array, row);
  load(record.data, array, row);
}
template <class Data> void observe_all(const Record<Data> &record, int array) {
  observe(record.label), observe(record.count);
  observe_all(record.data, array);
}
template <class Inner> void load(Outer<Inner> &outer, int array, long row) { load(*outer.inner, array, row); }
template <class Inner> void observe_all(const Outer<Inner> &outer, int array) { observe_all(*outer.inner, array); }
#pragma clang optimize on
