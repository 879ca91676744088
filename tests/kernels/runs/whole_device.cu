// Instantiates the kernels of CUB's sort and scan for a whole device.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
void instantiate(void* room, size_t& bytes, unsigned* in, unsigned* out, int count) {
  cub::DeviceRadixSort::SortKeys(room, bytes, in, out, count);
  cub::DeviceScan::InclusiveSum(room, bytes, in, out, count);
}
