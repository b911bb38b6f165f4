from ecr.corpora.wikievents import read_wikievents

SENTENCES = ["Police held Bo in Oslo , Ann said .", "The U . S . embassy ' s gate broke ."]


def event(source_type, index, sentence, **arguments):
    return {
        "event_type": source_type,
        "trigger": {"start": index, "end": index + 1, "sent_idx": sentence},
        "arguments": [{"role": role, "entity_id": entity} for role, entity in arguments.items()],
    }


def test_types_and_roles_are_mapped_where_clear(tmp_path, write, spell):
    article = {
        "doc_id": "a",
        "sentences": [[[[token, 0, 0] for token in sentence.split()], ""] for sentence in SENTENCES],
        "entity_mentions": [{"id": i, "start": i, "end": i + 1, "sent_idx": int(i > 8)} for i in (0, 2, 4, 6, 17)],
        "event_mentions": [
            event("ArtifactExistence.DamageDestroyDisableDismantle.Damage", 18, 1, Artifact=17, Place=4),
            event("Justice.ArrestJailDetain.Unspecified", 1, 0, Jailer=0, Detainee=2, Place=4),
            event("Contact.Contact.Broadcast", 7, 0, Participant=6),
        ],
    }
    write("wikievents/dev.jsonl", [article])
    [document] = read_wikievents(tmp_path, "dev")
    assert document.text == "Police held Bo in Oslo, Ann said. The U.S. embassy's gate broke."
    assert [mention.type for mention in document.mentions] == ["Justice.Arrest-Jail", "", None]
    assert spell(document) == {
        "held": {"arg0": "Police", "arg1": "Bo", "place": "in Oslo", "time": "?", "other": "?"},
        "said": {"arg0": "?", "arg1": "?", "time": "?", "other": "?"},
        "broke": {"arg1": "gate", "place": "?", "time": "?", "other": "?"},
    }
    assert list(read_wikievents(tmp_path, "train")) == list(read_wikievents(tmp_path, "test")) == []
