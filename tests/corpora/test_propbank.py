import pytest

from ecr.corpora.propbank import read_propbank

# Word, head, relation, tag, roleset, and then a column for each predicate.
SHUT = """
    Ann     6 nsubj        NNP -       (ARG0*     (ARG0*
    ,       1 punct        ,   -       *          *
    a       4 det          DT  -       *          *
    baker   1 appos        NN  -       *)         *)
    has     6 aux          VBZ have.01 (V*)       *
    shut    0 root         VBN shut.01 *          (V*)
    down    6 compound:prt RP  -       *          *
    shops   6 obj          NNS -       *          (ARG1*)
    today   6 obl          NN  -       *          (ARGM-TMP*)
"""
WENT = """
    Bo      3 nsubj  NNP -     (ARG1*)
    never   3 advmod RB  -     (ARGM-TMP*)
    went    0 root   VBD go.02 (V*)
    to      5 case   IN  -     (ARG4*
    Rome    3 obl    NNP -     *)
"""
MADE = """
    Cy      2 nsubj NNP -        (ARG0*)     (ARG0*)
    made    0 root  VBD make.LV  (V*)        (ARGM-LVB*)
    offers  2 obj   NNS offer.01 (ARGM-PRR*) (V*)
    to      5 case  IN  -        *           (ARG3*
    us      3 nmod  PRP -        *           *)
"""


@pytest.fixture
def read(tmp_path, write):
    def read(skeletons, trees=None):
        skeleton = treebank = ""
        for table in skeletons:
            for _, _, _, tag, *predicates in map(str.split, table.strip().splitlines()):
                skeleton += f"x.xml 0 0 [WORD] {tag} * - {' '.join(predicates)}\n"
            skeleton += "\n"
        for table in trees or skeletons:
            treebank += "# text = ...\n1-2\trange\n"
            for number, (word, head, relation, *_) in enumerate(map(str.split, table.strip().splitlines()), 1):
                treebank += f"{number}\t{word}\t_\t_\t_\t_\t{head}\t{relation}\t_\t_\n"
            treebank += "\n"
        write("propbank-ewt/ewt.dev.txt", "email/00/x.xml.conllu\nemail/00/absent.xml.conllu\n")
        write("propbank-ewt/skel/email/00/x.xml.gold_skel", skeleton)
        write("propbank-ewt/ud_sources/email/x.xml.conllu", treebank)
        return list(read_propbank(tmp_path, "dev"))

    return read


@pytest.mark.parametrize(
    ("table", "events"),
    [
        (SHUT, {"shut down": {"arg0": "Ann", "arg1": "shops", "time": "today"}}),
        (WENT, {"went": {"arg0": "?", "arg1": "?", "time": "?", "place": "to Rome"}}),
        (MADE, {"offers": {"arg0": "Cy", "other": "to us"}}),
    ],
    ids=["particle, auxiliary and apposition", "motion", "light verb"],
)
def test_events_follow_our_conventions(read, spell, table, events):
    [document] = read([table])
    assert (document.id, document.judged, spell(document)) == ("propbank/email/x", (), events)


def test_what_does_not_align_is_dropped(read):
    [document] = read([SHUT, WENT], trees=[MADE, WENT])
    assert document.text == "Bo never went to Rome"
    assert read([SHUT, WENT], trees=[SHUT]) == []
