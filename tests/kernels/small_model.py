"""A small model with kernels of cuDNN, cuBLAS, PyTorch, Inductor and Triton, for record_profiles.sh."""

import torch
import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, N: tl.constexpr, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, N, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * N + inner[None, :])
        total += tl.dot(left, tl.load(b + inner[:, None] * N + columns[None, :]))
    tl.store(c + rows[:, None] * N + columns[None, :], total.to(tl.float16))


@torch.compile
def normalised(x):
    return torch.softmax(torch.nn.functional.gelu(x) + x, -1), (x * x).sum(0)


@torch.no_grad()
def step():
    x = linear(convolution(images).relu().reshape(2048, 2048))
    y = torch.empty_like(x)
    for tile, warps, stages in ((128, 8, 4), (64, 4, 2)):
        grid = 2048 // tile, 2048 // tile
        matmul[grid](x, x, y, 2048, tile, 64, num_warps=warps, num_stages=stages)
    heads = x.view(4, 16, 1024, 64)
    torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)
    return normalised(y), x.float() @ x.float(), x.double() @ x.double()


images = torch.randn(16, 64, 64, 64, device="cuda").half()
convolution = torch.nn.Conv2d(64, 64, 3, padding=1).cuda().half()
linear = torch.nn.Linear(2048, 2048).cuda().half()
step()
torch.cuda.profiler.start()
step()
torch.cuda.synchronize()
torch.cuda.profiler.stop()
