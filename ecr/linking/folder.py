"""Links an output folder, which the caller has claimed."""

import logging
from pathlib import Path

from ecr import __version__
from ecr.archive.layout import parse_part
from ecr.archive.output import Links, OutputFolder
from ecr.errors import UserError
from ecr.linking.journal import Journal, Mapper
from ecr.linking.kept_linker import linker_of_run
from ecr.linking.ledger import open_ledger
from ecr.linking.link import link
from ecr.linking.publish import clean_up, finish_publishing, publish
from ecr.linking.stored import read_collection
from ecr.linking.tables import SCHEMAS
from ecr.storage.paths import names_in

log = logging.getLogger(__name__)


def link_output(output: OutputFolder, scratch: Path, mapper: Mapper = map) -> Links:
    """Does what the folder does not hold yet. `mapper` runs the tasks."""
    finish_publishing(output)
    manifest, earlier = output.manifest, _earlier_links(output)
    if earlier.parts < manifest.parts:
        linker = linker_of_run(output, scratch)
        collection = read_collection(output, earlier.parts, scratch)
        log.info(f"Linking {collection.is_new.sum():,} articles, with {(~collection.is_new).sum():,} linked before")
        key = f"{__version__}-{linker.fingerprint}-{earlier.parts}-{manifest.parts}"
        with open_ledger(scratch, collection) as ledger:
            ledger.read((name.split("/")[0], output.path / name) for name in manifest.files + earlier.files)
            events = ledger.earlier_events()
            link(collection, linker, events, Journal(output.path, key, mapper))
            publish(output, ledger.tables(events), linker.fingerprint)
    clean_up(output)
    return manifest.links or earlier


def _earlier_links(output: OutputFolder) -> Links:
    """With any of their files gone, linking starts afresh. Files that are not ours are never replaced."""
    there = {f"{table}/{name}" for table in SCHEMAS for name in names_in(output.path / table)}
    if strays := sorted(name for name in there if not parse_part(name) and "/." not in name):
        raise UserError(f"{output.path / strays[0]} is not from `ecr link`, which would remove it; move it elsewhere")
    links = output.manifest.links
    return links if links and there.issuperset(links.files) else Links(parts=0, files=[])
