from ecr.corpora.wikinews import read_wikinews


def test_every_fourth_article_is_dev_and_line_ends_are_newlines(tmp_path, write):
    write("wikinews/wikinews_2020.csv", [{"text": f'Story {number}\r\n\n"Café", he said.'} for number in range(5)])
    dev, train, test = (list(read_wikinews(tmp_path, split)) for split in ("dev", "train", "test"))
    assert [article.id for article in dev] == ["wikinews/0", "wikinews/4"]
    assert (len(train), test) == (3, [])
    assert (dev[0].text, dev[0].mentions) == ('Story 0\n\n"Café", he said.', None)
