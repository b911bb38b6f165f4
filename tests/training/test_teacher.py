from ecr.document import ArgumentLabel, Document, MentionLabel
from ecr.training.teacher import taught

TEXT = "Police arrested a man on Monday. The arrest came after a fire destroyed the mill."


def by_trigger(document):
    return {document.text[label.start : label.end]: label for label in document.mentions}


def test_raw_text_gets_all_of_the_teachers_labels(model):
    [document], [article] = taught([Document("", TEXT)], model.engine), model.resolve([TEXT])
    assert [(m.start, m.end, m.type or None) for m in document.mentions] == [
        (m.start, m.end, m.type) for m in article.mentions
    ]
    labels = by_trigger(document)
    assert labels["arrest"].chain == labels["arrested"].chain != labels["fire"].chain
    assert ArgumentLabel("arg0", 0, 6) in labels["arrested"].arguments
    assert document.judged == ((0, len(TEXT)),)


def test_the_teacher_sees_the_genre_but_no_label(model, monkeypatch):
    seen, resolve = [], model.engine.resolve
    monkeypatch.setattr(model.engine, "resolve", lambda documents: seen.extend(documents) or resolve(seen))
    taught([Document("a", TEXT, (MentionLabel(7, 15),), ((0, 32),), genre="forum")], model.engine)
    assert seen == [Document("a", TEXT, genre="forum")]


def test_the_corpus_has_the_last_word(model):
    own = MentionLabel(7, 15, arguments=(), chain="own"), MentionLabel(25, 31, type="Life.Marry")
    [document] = taught([Document("", TEXT, own, judged=((0, 32), (55, 61)))], model.engine)
    labels = by_trigger(document)
    assert labels["arrested"] == MentionLabel(7, 15, "Justice.Arrest-Jail", (), "own")
    assert labels["Monday"] == own[1]
    assert labels["arrest"].chain == "own"
    assert "fire" not in labels
    assert "destroyed" in labels
