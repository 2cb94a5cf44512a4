"""The training loop, on one process or under torchrun."""

import copy
import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as distributed
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import get_ema_multi_avg_fn
from tqdm import tqdm

from sense_ros.errors import SenseError
from sense_ros.models.checkpoint import save_head
from sense_ros.models.devices import mixed_precision, pick_device
from sense_ros.models.devlmatch.zegclip import ZegClip
from sense_ros.models.devlmatch.zegformer import ZegFormer
from sense_ros.models.heads import CONFIGS
from sense_ros.models.loading import Model, background_words, load_model, new_model
from sense_ros.models.sense.head import SenseHead
from sense_ros.models.shared.head import Head
from sense_ros.models.text import CACHED_PHRASES, PROMPTED
from sense_ros.training.batches import Batch, draw_batches
from sense_ros.training.corpus import Corpus
from sense_ros.training.devlmatch.objective import DevlObjective
from sense_ros.training.lexicon import Lexicon
from sense_ros.training.objective import SenseObjective
from sense_ros.training.recipe import Matching, Recipe
from sense_ros.training.sources import open_sources
from sense_ros.training.state import State, check_resumable
from sense_ros.training.validation import validate

log = logging.getLogger(__name__)
STATE, BEST, LAST = "state.safetensors", "best.safetensors", "last.safetensors"


def train(recipe: Recipe) -> Path:
    """Train, or go on with the run in `recipe.output`. Returns the path of the best head."""
    lexicon = Lexicon.shipped() if recipe.lexicon else Lexicon({})
    datasets = open_sources(recipe, lexicon)
    check_resumable(recipe.output / STATE, recipe)
    with _processes(pick_device(recipe.device)) as (device, rank, world):
        if recipe.batch % world:
            raise SenseError(f"batch ({recipe.batch}) must be a multiple of the number of processes ({world})")
        torch.manual_seed(recipe.seed)
        model = _model(recipe, lexicon).to(device)
        if recipe.lexicon and model.head.config.tower.is_multilingual:
            lexicon = Lexicon.shipped(translated=True)
        corpus = Corpus(recipe, datasets, lexicon, model)
        _run(recipe, corpus, _start(recipe, model, corpus), rank, world)
    return recipe.output / BEST


def _model(recipe: Recipe, lexicon: Lexicon) -> Model:
    if recipe.init:
        name = recipe.init.lower()
        model = load_model("default", name) if name in CONFIGS else load_model(recipe.init)
    else:
        unseen = recipe.unseen if recipe.matching.setting == "inductive" else ()
        model = new_model(recipe.model, [word for word in background_words() if lexicon.is_among(word, unseen)])
    config = model.head.config
    if not config.residual_scale:
        raise SenseError("these weights have a residual_scale of 0, so there is nothing to train")
    if config.model == "sense" and (recipe.unseen or recipe.matching != Matching()):
        raise SenseError("unseen and matching are DeVLMatch's, whose model has a base; SENSE has held_out")
    if config.model == "devlmatch" and any(source.name_segments for source in recipe.data):
        raise SenseError("name_segments is SENSE's: the backbone might name an unseen class")
    return model


@contextmanager
def _processes(device: torch.device) -> Iterator[tuple[torch.device, int, int]]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device, 0, 1
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(days=1))
    try:
        yield device, distributed.get_rank(), distributed.get_world_size()
    finally:
        distributed.destroy_process_group()


def _start(recipe: Recipe, model: Model, corpus: Corpus) -> State:
    head = model.head.train()
    commonest = [word for word, count in corpus.counts.most_common(CACHED_PHRASES) if count >= recipe.familiar_from]
    if head.keeps_words and commonest:
        spoken = sorted({word for concept in commonest for word in corpus.lexicon.wordings(concept)})
        words = head.remembered(corpus.embed(spoken)[:, PROMPTED])
        is_new = (words @ head.trained_words.T).amax(1) < 0.999
        head.trained_words = torch.cat([head.trained_words, words[is_new]])
    kinds: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in head.named_parameters():
        decay = recipe.weight_decay if name.endswith("weight") and parameter.ndim > 1 else 0.0
        kinds.setdefault((decay, recipe.resnet_rate_share if name.startswith("resnet.") else 1.0), []).append(parameter)
    groups = [{"params": own, "weight_decay": decay, "share": share} for (decay, share), own in kinds.items()]
    scaler = torch.amp.GradScaler(enabled=corpus.dtype == torch.float16)
    state = State(
        head,
        copy.deepcopy(head).eval().requires_grad_(False),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        scaler,
    )
    if (recipe.output / STATE).exists():
        state.load(recipe.output / STATE)
        log.info("going on from step %d", state.step)
    return state


def _objective(head: Head, corpus: Corpus) -> SenseObjective | DevlObjective:
    if isinstance(head, SenseHead):
        return SenseObjective(head, corpus)
    assert isinstance(head, ZegClip | ZegFormer)
    return DevlObjective(head, corpus)


def _run(recipe: Recipe, corpus: Corpus, state: State, rank: int, world: int) -> None:
    from torch.utils.tensorboard import SummaryWriter

    objective: Any = _objective(state.head, corpus)
    batches = draw_batches(corpus, objective.ask, range(state.step, recipe.steps), rank, world)
    if world > 1:
        objective = DistributedDataParallel(objective, find_unused_parameters=True)
    board = None if rank else SummaryWriter(str(recipe.output), purge_step=state.step + 1)
    if board and not state.step:
        state.save(recipe.output / STATE, recipe)
    progress = tqdm(batches, "training", recipe.steps, initial=state.step, disable=True if rank else None)
    for batch in progress:
        losses = _step(recipe, corpus, state, objective, batch.to(corpus.device), rank)
        if board is None:
            continue
        progress.set_postfix(losses, refresh=False)
        for name, value in losses.items():
            board.add_scalar(f"loss/{name}", value, state.step)
        finished = state.step == recipe.steps
        if validating := finished or state.step % recipe.validate_every == 0:
            scores, pictures = validate(state.averaged, corpus)
            log.info("step %d: %s", state.step, ", ".join(f"{name} {value:.1f}" for name, value in scores.items()))
            for name, value in scores.items():
                board.add_scalar(f"validation/{name}", value, state.step)
            for word, picture in pictures.items():
                board.add_image(f"samples/{word}", picture, state.step)
            save_head(recipe.output / LAST, state.averaged)
            if scores["score"] > state.best:
                state.best = scores["score"]
                save_head(recipe.output / BEST, state.averaged)
        if validating or state.step % recipe.save_every == 0:
            state.save(recipe.output / STATE, recipe)
            board.flush()
    if board:
        board.close()


def _step(
    recipe: Recipe, corpus: Corpus, state: State, objective: torch.nn.Module, batch: Batch, rank: int
) -> dict[str, float]:
    random = np.random.default_rng([recipe.seed, state.step, rank, 1])
    torch.manual_seed(int(random.integers(2**62)))
    with mixed_precision(corpus.device, corpus.dtype):
        losses = objective(batch, random)
    total = torch.stack(list(losses.values())).sum()
    if not total.isfinite():
        raise SenseError(f"the loss is not finite at step {state.step}; lower learning_rate")
    for group in state.optimiser.param_groups:
        group["lr"] = group["share"] * learning_rate(recipe, state.step)
    state.optimiser.zero_grad()
    state.scaler.scale(total).backward()
    state.scaler.unscale_(state.optimiser)
    torch.nn.utils.clip_grad_norm_(state.head.parameters(), 1.0, foreach=True)
    state.scaler.step(state.optimiser)
    state.scaler.update()
    state.step += 1
    kept = min(recipe.average, state.step / (state.step + 9))
    get_ema_multi_avg_fn(kept)(list(state.averaged.parameters()), list(state.head.parameters()), None)
    return dict(zip(("total", *losses), torch.stack([total, *losses.values()]).tolist(), strict=True))


def learning_rate(recipe: Recipe, step: int) -> float:
    """A linear warm-up, then a cosine."""
    cosine = (1 + math.cos(math.pi * step / recipe.steps)) / 2
    rate = recipe.final_learning_rate + (recipe.learning_rate - recipe.final_learning_rate) * cosine
    return rate * min(1.0, (step + 1) / (recipe.warmup * recipe.steps + 1))
