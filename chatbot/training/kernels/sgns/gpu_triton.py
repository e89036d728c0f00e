"""The skip-gram kernel in Triton. Each program walks its own run of tiles and adds its steps atomically."""

import torch
import triton
import triton.language as tl

from chatbot.training.kernels.sgns.reference import Tables, Text

ROWS = 32
SLICE = 128  # Wider vectors go a slice at a time, to stay in registers.


# Triton compiles afresh when an integer's divisibility changes, unless told not to.
@triton.jit(do_not_specialize=["words", "tiles", "tiles_each"])
def _train_tiles(  # type: ignore[no-untyped-def]
    centres, contexts, centre_rates, context_rates, ids, sentences, noise, words, tiles, tiles_each, lr_from, lr_to,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, WIDTH: tl.constexpr, SLICE: tl.constexpr,
    WINDOW: tl.constexpr, NEGATIVES: tl.constexpr, PRODUCT: tl.constexpr,
):  # fmt: skip
    BAND: tl.constexpr = ROWS + 2 * WINDOW
    SHARED: tl.constexpr = COLUMNS - BAND
    row = tl.arange(0, ROWS)
    column = tl.arange(0, COLUMNS)
    lane = tl.arange(0, SLICE)
    is_noise = column >= BAND
    distance = tl.abs(column[None, :] - WINDOW - row[:, None])
    closeness = tl.where((distance > 0) & (distance <= WINDOW), (WINDOW + 1.0 - distance) / WINDOW, 0.0)
    turn = 0
    while turn < tiles_each:
        tile = tl.program_id(0) * tiles_each + turn
        centre_at = tile * ROWS + row
        target_at = tile * ROWS - WINDOW + column
        has_centre = centre_at < words
        has_context = (target_at >= 0) & (target_at < words) & (column < BAND)
        has_noise = is_noise & (tile * SHARED + column - BAND < tiles * SHARED)
        centre_ids = tl.load(ids + centre_at, mask=has_centre, other=0)
        target_ids = tl.load(ids + target_at, mask=has_context, other=0)
        target_ids += tl.load(noise + tile * SHARED + column - BAND, mask=has_noise, other=0)
        centre_sentence = tl.load(sentences + centre_at, mask=has_centre, other=-1)
        target_sentence = tl.load(sentences + target_at, mask=has_context, other=-2)
        pull = tl.where(centre_sentence[:, None] == target_sentence[None, :], closeness, 0.0)
        push = tl.sum(pull, axis=1) * (NEGATIVES / SHARED)

        a_rows = centres + centre_ids.to(tl.int64)[:, None] * WIDTH + lane[None, :]
        b_rows = contexts + target_ids.to(tl.int64)[:, None] * WIDTH + lane[None, :]
        # ".cg" skips the first-level cache, which does not see other programs' updates.
        a, b = tl.load(a_rows, cache_modifier=".cg").to(PRODUCT), tl.load(b_rows, cache_modifier=".cg").to(PRODUCT)
        scores = tl.dot(a, tl.trans(b))
        for offset in tl.static_range(SLICE, WIDTH, SLICE):
            a_more = tl.load(a_rows + offset, cache_modifier=".cg").to(PRODUCT)
            scores += tl.dot(a_more, tl.trans(tl.load(b_rows + offset, cache_modifier=".cg").to(PRODUCT)))
        chance = tl.sigmoid(scores)
        lr = lr_from + (lr_to - lr_from) * turn / tiles_each
        step = (tl.where(is_noise[None, :], -chance * push[:, None], (1 - chance) * pull) * lr).to(PRODUCT)

        a_rate, b_rate = tl.load(centre_rates + centre_ids)[:, None], tl.load(context_rates + target_ids)[:, None]
        for offset in tl.static_range(0, WIDTH, SLICE):
            if offset > 0:
                a = tl.load(a_rows + offset, cache_modifier=".cg").to(PRODUCT)
                b = tl.load(b_rows + offset, cache_modifier=".cg").to(PRODUCT)
            a_step, b_step = tl.dot(step, b) * a_rate, tl.dot(tl.trans(step), a) * b_rate
            tl.atomic_add(a_rows + offset, a_step, mask=has_centre[:, None], sem="relaxed")
            tl.atomic_add(b_rows + offset, b_step, mask=(has_context | has_noise)[:, None], sem="relaxed")
        turn += 1


def train(tables: Tables, text: Text, window: int, negatives: int, at_once: int, lr_from: float, lr_to: float) -> None:
    """As `reference.train`, with `at_once` tiles in flight. A tile's targets must number a power of two."""
    tiles, shared = text.noise.shape
    width = tables.centres.shape[1]
    even_slice = width & -width  # The largest power of two that divides it.
    fast = tables.centres.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    _train_tiles[(at_once,)](
        *tables, *text, len(text.ids), tiles, triton.cdiv(tiles, at_once), lr_from, lr_to,
        ROWS=ROWS, COLUMNS=ROWS + 2 * window + shared, WIDTH=width, SLICE=min(SLICE, even_slice),
        WINDOW=window, NEGATIVES=negatives, PRODUCT=tl.bfloat16 if fast else tl.float32,
    )  # fmt: skip
