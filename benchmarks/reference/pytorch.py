"""Times PyTorch in bf16, and prints the median seconds and the name of each way to do a problem.

Usage: pytorch.py DEVICE (gemm | attention | gpt2) WARM_UP ROUNDS SIZE..
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

DEVICE, PROBLEM = sys.argv[1:3]
WARM_UP, ROUNDS, *SIZES = map(int, sys.argv[3:])


def uniform(size: float, *shape: int) -> torch.Tensor:
    numbers = torch.empty(shape, device=DEVICE).uniform_(-size, size)
    return numbers.to(torch.bfloat16)


def median(run: Callable[[], object], rounds: int = ROUNDS) -> float:
    """By the device's clock, with no wait between rounds, as the Rust kernels are timed."""
    for _ in range(WARM_UP):
        run()
    if DEVICE == "cpu":
        start = time.perf_counter()
        run()
        return time.perf_counter() - start
    events = [torch.cuda.Event(enable_timing=True) for _ in range(rounds + 1)]
    events[0].record()
    for event in events[1:]:
        run()
        event.record()
    torch.cuda.synchronize()
    spans = zip(events, events[1:], strict=False)
    return float(statistics.median(start.elapsed_time(end) for start, end in spans)) / 1e3


def gemm(n: int) -> None:
    a, b, c = (uniform(1, n, n) for _ in range(3))
    print(median(lambda: torch.matmul(a, b.T, out=c)), "cuBLAS")


def attention(heads: int, length: int, size: int) -> None:
    q, k, v = (uniform(2, 1, heads, length, size) for _ in range(3))
    run = partial(functional.scaled_dot_product_attention, q, k, v, is_causal=True)
    for name in ["CUDNN_ATTENTION", "FLASH_ATTENTION", "EFFICIENT_ATTENTION"]:
        try:
            with sdpa_kernel(getattr(SDPBackend, name)):
                print(median(run), f"PyTorch's {name.lower()}")
        except RuntimeError as error:
            print(f"{name} did not run: {error}", file=sys.stderr)


def gpt2(tokens: int) -> None:
    """The smallest GPT-2 with a cache, choosing each token on the device."""
    layers, width, heads = 12, 768, 12
    words, places = uniform(0.06, 50257, width), uniform(1, 1024, width)
    shapes = [(3 * width, width), (width, width), (4 * width, width), (width, 4 * width)]
    weights = [
        [(uniform((3 / n) ** 0.5, m, n), uniform(0.2, m)) for m, n in shapes] for _ in range(layers)
    ]
    cache = uniform(0, layers, 2, 1, heads, 1024, width // heads)
    gain, bias = 1 + uniform(0.5, width), uniform(0.2, width)
    norm = partial(functional.layer_norm, normalized_shape=[width], weight=gain, bias=bias)

    def generate() -> None:
        token = torch.zeros(1, dtype=torch.long, device=DEVICE)
        for at in range(tokens):
            x = words[token] + places[at]
            for (inward, outward, widen, narrow), both in zip(weights, cache, strict=True):
                all_three = functional.linear(norm(x), *inward).view(3, 1, heads, 1, -1)
                both[:, :, :, at : at + 1] = all_three[1:]
                k, v = both[:, :, :, : at + 1]
                attended = functional.scaled_dot_product_attention(all_three[0], k, v)
                x = x + functional.linear(attended.reshape(1, width), *outward)
                inner = functional.gelu(functional.linear(norm(x), *widen), approximate="tanh")
                x = x + functional.linear(inner, *narrow)
            token = functional.linear(norm(x), words).argmax(-1)

    print(median(generate, rounds=3) / tokens, "PyTorch's eager GPT-2")


PROBLEMS: dict[str, Callable[..., None]] = {"gemm": gemm, "attention": attention, "gpt2": gpt2}
with torch.inference_mode():
    PROBLEMS[PROBLEM](*SIZES)
