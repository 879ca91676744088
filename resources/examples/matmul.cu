// C = A × B on tensor cores, in half precision with float sums. A block of four warps makes a
// 64 × 64 tile of C. Every dimension must be a multiple of 64.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

constexpr int kTile = 64, kDepth = 32, kThreads = 128;
constexpr int kPad = 8;  // keeps the rows of a tile in different banks

__global__ void __launch_bounds__(kThreads)
matmul(const __half* __restrict__ a, const __half* __restrict__ b, float* __restrict__ c, int n, int k) {
    __shared__ __align__(32) __half a_tile[kTile][kDepth + kPad];
    __shared__ __align__(32) __half b_tile[kDepth][kTile + kPad];
    int top = blockIdx.y * kTile, left = blockIdx.x * kTile;
    int warp = threadIdx.x / 32, warp_top = warp / 2 * 32, warp_left = warp % 2 * 32;

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
    for (auto& row : sums)
        for (auto& sum : row) wmma::fill_fragment(sum, 0.0f);

#pragma unroll 1
    for (int first = 0; first < k; first += kDepth) {
#pragma unroll
        for (int pass = 0; pass < 2; ++pass) {  // eight halves in each load
            int i = pass * kThreads + threadIdx.x;
            *(int4*)&a_tile[i / 4][i % 4 * 8] = *(const int4*)&a[(top + i / 4) * k + first + i % 4 * 8];
            *(int4*)&b_tile[i / 8][i % 8 * 8] = *(const int4*)&b[(first + i / 8) * n + left + i % 8 * 8];
        }
        __syncthreads();
#pragma unroll
        for (int step = 0; step < kDepth; step += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> rows[2];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> columns[2];
            for (int i = 0; i < 2; ++i) {
                wmma::load_matrix_sync(rows[i], &a_tile[warp_top + 16 * i][step], kDepth + kPad);
                wmma::load_matrix_sync(columns[i], &b_tile[step][warp_left + 16 * i], kTile + kPad);
            }
            for (int i = 0; i < 2; ++i)
                for (int j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
        }
        __syncthreads();
    }

    for (int i = 0; i < 2; ++i)
        for (int j = 0; j < 2; ++j) {
            float* corner = &c[(top + warp_top + 16 * i) * n + left + warp_left + 16 * j];
            wmma::store_matrix_sync(corner, sums[i][j], n, wmma::mem_row_major);
        }
}
