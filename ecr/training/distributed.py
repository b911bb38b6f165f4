"""Data-parallel training under Ray Train."""

import logging
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

import ray
import torch
from ray import train
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Queue

from ecr.errors import UserError
from ecr.pipeline.plan import Devices
from ecr.training.job import TrainingJob

log = logging.getLogger(__name__)

_LOG_STEPS = 25
_LOGGED = ("trigger_f1", "conll_predicted", "conll_gold", "type_right", "no_type_right", "argument_f1")


def plan_workers(workers: int) -> train.ScalingConfig:
    devices = Devices.of_cluster()
    if workers > devices.most_workers:
        raise UserError(f"there is room for {devices.most_workers} workers, not {workers}")
    resources = {"CPU": 0, "GPU": 1} if devices.gpus else {"CPU": devices.threads_each(workers)}
    return train.ScalingConfig(num_workers=workers, use_gpu=bool(devices.gpus), resources_per_worker=resources)


def fit(job: TrainingJob, checkpoints: Path, scaling: train.ScalingConfig, is_embedded: bool) -> Path:
    """Returns the last checkpoint, which is also a model folder."""
    with tempfile.TemporaryDirectory(prefix="ecr-") as scratch, _relayed_log() as lines:
        threads = int(scaling.num_cpus_per_worker) or 1
        result = TorchTrainer(
            _work,
            train_loop_config={"job": ray.put(job), "threads": threads, "lines": lines},
            torch_config=_LoopbackConfig(folder=scratch) if is_embedded else None,
            scaling_config=scaling,
            run_config=train.RunConfig(
                name=checkpoints.name,
                storage_path=str(checkpoints.parent.resolve()),
                checkpoint_config=train.CheckpointConfig(num_to_keep=1),
            ),
        ).fit()
    assert result.checkpoint
    return Path(result.checkpoint.path)


@contextmanager
def _relayed_log() -> Iterator[Queue]:
    """Logs here what a worker puts in the queue, and so keeps Ray's own chatter apart."""
    lines = Queue(actor_options={"num_cpus": 0})

    def relay() -> None:
        for line in iter(lines.get, None):
            log.info(line)

    thread = Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield lines
    finally:
        lines.put(None)
        thread.join()


def _work(arguments: dict[str, Any]) -> None:
    from ecr.training.trainer import Trainer

    torch.set_num_threads(arguments["threads"])
    trainer = Trainer(ray.get(arguments["job"]), get_device())
    say = arguments["lines"].put
    if checkpoint := train.get_checkpoint():
        with checkpoint.as_directory() as folder:
            trainer.load_state(Path(folder))
    is_first, steps = train.get_context().get_world_rank() == 0, len(trainer.batches)
    losses: Counter[str] = Counter()
    started, first_step = time.monotonic(), trainer.step
    while trainer.step < steps:
        losses.update(trainer.take_step())
        if is_first and trainer.step % _LOG_STEPS == 0:
            minutes = (time.monotonic() - started) / (trainer.step - first_step) * (steps - trainer.step) / 60
            means = ", ".join(f"{name} {loss / _LOG_STEPS:.3f}" for name, loss in losses.items())
            say(f"Step {trainer.step} of {steps}, about {minutes:.0f} min left. Losses: {means}")
            losses.clear()
        if trainer.step % trainer.job.config.checkpoint_steps == 0 or trainer.step == steps:
            with tempfile.TemporaryDirectory(prefix="ecr-") as folder:
                if is_first:
                    model = trainer.export()
                    model.save(Path(folder))
                    trainer.save_state(Path(folder))
                    say(f"Checkpoint at step {trainer.step}")
                    for corpus, scores in model.card.dev_scores.items():
                        say(f"  {corpus}: " + ", ".join(f"{n} {100 * scores[n]:.1f}" for n in _LOGGED if n in scores))
                train.report({"step": trainer.step}, train.Checkpoint.from_directory(folder) if is_first else None)


@dataclass
class _LoopbackConfig(TorchConfig):
    """Workers meet through a file, since torch's usual meeting point listens on every network interface."""

    folder: str = ""

    @property
    def backend_cls(self) -> type[Backend]:
        return _LoopbackBackend


class _LoopbackBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        worker_group.execute(_join_group, backend_config.folder)


def _join_group(folder: str) -> None:
    context, device = train.get_context(), get_device()
    rank, size = context.get_world_rank(), context.get_world_size()
    # What accelerate reads to find its place.
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE=str(size), LOCAL_WORLD_SIZE=str(size))
    os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
    backend = "nccl" if device.type == "cuda" else "gloo"
    torch.distributed.init_process_group(backend, f"file://{folder}/group", rank=rank, world_size=size)
