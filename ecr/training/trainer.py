"""One worker's part in training. It knows accelerate, but not Ray."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch.optim.lr_scheduler import LRScheduler
from transformers import get_linear_schedule_with_warmup

from ecr.inference.engine import Engine
from ecr.kinds import kind_of
from ecr.metrics.evaluation import evaluate
from ecr.models.adapters import hold_fixed_matrices_in
from ecr.models.folder import ModelCard, ModelFiles
from ecr.models.precision import trains_in_bf16
from ecr.models.weights import load_network, pack_weights
from ecr.training.batches import Example, plan_batches, worker_share
from ecr.training.job import TrainingJob

_STATE = "state.safetensors"
_CHARACTERS_PER_LOSS_UNIT = 25


class Trainer:
    def __init__(self, job: TrainingJob, device: torch.device) -> None:
        self.job, config = job, job.config
        self.batches = plan_batches(config, job.corpora)[: job.max_steps]
        self.step = 0
        self.accelerator = Accelerator(
            cpu=device.type == "cpu",
            mixed_precision="bf16" if trains_in_bf16(device) else "no",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)],
        )
        torch.manual_seed(config.seed)
        self.kind, fixed = kind_of(config.model), safetensors.torch.load(job.fixed) if job.fixed else {}
        network = load_network(job.start) if job.start else self.kind.load("network")(config.model, job.encoder, fixed)
        if trains_in_bf16(device):
            hold_fixed_matrices_in(torch.bfloat16, network)
        self.objective = self.kind.load("objective")(network, config).train()
        self.model = self.accelerator.prepare(self.objective)
        groups = self.objective.parameter_groups()
        self.optimizer = torch.optim.AdamW(groups, config.learning_rate, weight_decay=config.weight_decay, fused=True)
        self.schedule = self._schedule()

    def take_step(self) -> dict[str, float]:
        """Returns this worker's losses."""
        losses = self.compute_gradients(self.batches[self.step])
        self.accelerator.clip_grad_norm_(self.model.parameters(), 1.0)
        self.optimizer.step()
        self.schedule.step()
        self.step += 1
        return losses

    def compute_gradients(self, batch: Sequence[Example]) -> dict[str, float]:
        config, rank, workers = self.job.config, self.accelerator.process_index, self.accelerator.num_processes
        # Seeded by step, so that a resumed run repeats an unbroken one.
        torch.manual_seed(hash((config.seed, self.step, rank)))
        self.optimizer.zero_grad()
        # Gradients are averaged over workers, so this scale gives those of one worker on the whole batch.
        scale = workers * _CHARACTERS_PER_LOSS_UNIT / config.batch_characters
        losses = {name: loss * scale for name, loss in self.model(worker_share(batch, rank, workers)).items()}
        self.accelerator.backward(sum(getattr(config.loss_weights, name) * loss for name, loss in losses.items()))
        return {name: loss.item() for name, loss in losses.items()}

    def export(self) -> ModelFiles:
        """The model as it would ship. Its dev scores are those of the stored weights on the tuned path."""
        config, device = self.job.config, self.accelerator.device
        weights = pack_weights(self.objective.network, self.job.encoder)
        digest = hashlib.sha256(weights).hexdigest()
        card = ModelCard(
            format_version=self.kind.format_version,
            config=config.model,
            weights_sha256=digest,
            licence=config.licence,
            training=config.on_card(self.step),
        )
        files = ModelFiles(card, weights, self.job.encoder)
        engine = Engine(files, str(device))
        scores = {
            corpus: {name: round(score, 4) for name, score in evaluate(engine.resolve, documents).items()}
            for corpus, documents in self.job.dev.items()
        }
        return replace(files, card=card.model_copy(update={"dev_scores": scores}))

    def save_state(self, folder: Path) -> None:
        tensors = self.objective.state_dict(prefix="model/") | {"step": torch.tensor(self.step)}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{number}/{name}": tensor for name, tensor in state.items()}
        safetensors.torch.save_file(tensors, folder / _STATE)

    def load_state(self, folder: Path) -> None:
        tensors = safetensors.torch.load_file(folder / _STATE)
        self.objective.load_state_dict({name: tensors[f"model/{name}"] for name in self.objective.state_dict()})
        state = self.optimizer.state_dict()
        for key, tensor in tensors.items():
            if key.startswith("optimizer/"):
                _, number, name = key.split("/")
                state["state"].setdefault(int(number), {})[name] = tensor
        self.optimizer.load_state_dict(state)
        self.step = int(tensors["step"])
        self.schedule = self._schedule()

    def _schedule(self) -> LRScheduler:
        warmup, steps = int(self.job.config.warmup * len(self.batches)), len(self.batches)
        return get_linear_schedule_with_warmup(self.optimizer, warmup, steps, last_epoch=self.step - 1)
