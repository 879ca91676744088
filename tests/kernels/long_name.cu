// One kernel whose demangled name is over 1,400 characters, as in template libraries.
namespace linear_algebra {

template <int Rows, int Columns, int Depth>
struct ThreadblockTileShape {};

template <typename Element, typename Shape>
struct PredicatedTileAccessIterator {};

template <typename Left, typename Right>
struct MultistagePipeline {};

using Tile = PredicatedTileAccessIterator<float, ThreadblockTileShape<128, 256, 64>>;
using Stage = MultistagePipeline<Tile, Tile>;
using Mainloop = MultistagePipeline<Stage, Stage>;
using Schedule = MultistagePipeline<Mainloop, Mainloop>;

template <typename Producer, typename Consumer>
__global__ void long_name(float* data) {
    data[threadIdx.x] *= 2.0f;
}

template __global__ void long_name<Schedule, Mainloop>(float*);

}  // namespace linear_algebra
