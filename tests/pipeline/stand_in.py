"""The command line, with a stand-in for the model: quick to start, and with faults that a text can ask for."""

import os
import re
import signal
import sys
import time

import pyarrow as pa

from ecr.cli import main
from ecr.inference.resolved import MENTIONS, Resolved
from ecr.pipeline import actors


class Engine:
    def __str__(self):
        return "stand-in"

    def use_threads(self, threads):
        pass

    def batches(self, documents):
        return self.score(self.encode(self.extract(documents)))

    def extract(self, documents):
        for document in documents:
            if "GLUTTON" in document.text:
                raise RuntimeError("DefaultCPUAllocator: can't allocate memory")
            if "BUG" in document.text:
                raise ZeroDivisionError("a bug in the model")
            time.sleep(float(pause[1]) if (pause := re.search(r"PAUSE ([\d.]+)", document.text)) else 0)
            yield document.text

    def encode(self, texts):
        for text in texts:
            if "POISON" in text:
                os.kill(os.getpid(), signal.SIGKILL)
            yield text

    def score(self, texts):
        for text in texts:
            mention = {"article": 0, "chain": 0, "start": 0, "end": 4, "trigger": text[:4], "arguments": []}
            yield Resolved([text], pa.RecordBatch.from_pylist([mention], MENTIONS))


class Assignment(actors.Assignment):
    fault = os.environ.get("STAND_IN_FAULT")

    def load_engine(self, device, threads):
        if self.fault:
            raise RuntimeError(self.fault)
        return Engine()


if __name__ == "__main__":
    actors.Assignment = Assignment
    sys.exit(main(["run", *sys.argv[1:]]))
