import pytest

from ecr.archive.fields import Fields
from ecr.archive.options import ReadOptions
from ecr.archive.records import read_record

FOREIGN = {
    "de": "Bei einem Brand in der Mühle von Tarnwick sind am Montag drei Menschen verletzt worden.",
    "es": "Un incendio destruyó el lunes el molino de Tarnwick y dejó tres heridos.",
    "fr": 'Un incendie a détruit lundi le moulin. "This is the end of the mill", a déclaré son propriétaire.',
    "id": "Kebakaran menghancurkan pabrik di Tarnwick pada hari Senin dan melukai tiga orang.",
    "nl": "Een brand heeft maandag de molen van Tarnwick verwoest en drie mensen verwond.",
    "ru": "В понедельник пожар уничтожил мельницу, три человека пострадали.",  # noqa: RUF001
    "zh": "周一的一场大火烧毁了镇上的磨坊并造成三人受伤。",
}
QUOTE = "Nous ne céderons jamais devant la violence et nous continuerons de défendre l'avenir"
ENGLISH = [
    "Fire.",
    "Man dies in van fire",
    "quake hits java, dozens dead",
    "López Obrera visits Ciudad Velmar",
    "POLICE ARREST SUSPECT IN SAO PAULO",
    "Real Velmar 2, Atlético Ossel 1; Deportivo La Peña 0, Celta de Tarnwick 3; Fortuna Mühlbach 1, Las Palmas 1",
    "Winners: José María de la Cruz, Ana Lucía dos Santos, João da Silva, Pedro de los Ríos, Bram van der Molen",
    "Grzegorz Młynarczyk, Przemysław Rzeczkowski, Krzysztof Źródłowski, Wojciech Pożarski",
    f'"{QUOTE}", Reil told reporters.',
    f"'{QUOTE}', Reil told reporters.",
    f"‘{QUOTE}’, Reil told reporters.",
    "Protesters chanted: el pueblo unido jamás será vencido, y no nos vamos a ir. Police fired tear gas.",
    "Photos https://diario.example/un-incendio-destruye-el-molino-y-deja-tres-heridos",
    f"{FOREIGN['es']}\n" + "The mill burned on Monday, and three of its workers were hurt. " * 30,
]


def read(text, **row):
    return read_record({"text": text, **row}, Fields(ReadOptions()))


@pytest.mark.parametrize("language", FOREIGN)
@pytest.mark.parametrize("times", [1, 40])
def test_other_languages_are_filtered(language, times):
    record = read(f"{FOREIGN[language]} " * times)
    assert (record.language, record.detected_language, record.is_wanted) == (None, language, False)


@pytest.mark.parametrize("text", ENGLISH, ids=lambda text: text[:20])
def test_english_is_kept(text):
    assert read(text).is_wanted


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ({"language": "en"}, True),
        ({"language": "und"}, False),
        ({"language": "unknown"}, False),
        ({"mentions": [{"start": 0, "end": 2}]}, True),
        ({"mentions": []}, True),
    ],
)
def test_what_the_record_says_comes_first(row, wanted):
    assert read(FOREIGN["es"], **row).is_wanted == wanted
