import codecs
import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import escherly_nb as es
from escherly_nb.batches.survey import outlier_reasons
from escherly_nb.cli import main
from escherly_nb.engine.workers import processes
from escherly_nb.engine.write.files import write_csv


class Dice(es.Piece):
    kind = "test-dice"
    seed: es.Seed = "0"

    @property
    def traits(self):
        if self.seed == "bad":
            raise ValueError("it would not grow")
        n = int(self.seed) if self.seed.isdecimal() else 1
        face = "gold" if n == 500 else "red" if n % 4 else "blue"
        return {"face": face, "weight": 900 if n == 13 else n % 50, "name": self.seed}

    def raster(self, size, time=None):
        return np.zeros(size[::-1])


@pytest.fixture(scope="module")
def dice():
    return es.survey(Dice(), range(1000))


def test_rarity_counts_values_and_ranges_but_not_names(dice):
    assert dice.rarity() == {
        "face": {"red": 0.75, "blue": 0.249, "gold": 0.001},
        "weight": {"0 to 49": 0.999, "900": 0.001},
    }
    assert dice.rarest(2).seeds == ["13", "500"]
    assert dice.rows[500]["rarity"] == pytest.approx(np.log2(1000), abs=0.01)
    assert [bar.get_width() for bar in dice.plot("face").patches] == [0.75, 0.249, 0.001]


def test_outliers_are_flagged_with_the_reason(dice):
    assert dice.outliers().column("outlier") == ["weight 900 is high", "face gold is rare"]


def test_an_extreme_number_is_an_outlier_among_few_values_and_a_minority_is_not():
    assert outlier_reasons("n", [*range(5)] * 10 + [1000]) == [""] * 50 + ["n 1000 is high"]
    assert not any(outlier_reasons("pips", [0] * 97 + [1] * 3))


def test_search_by_value_list_range_or_function(dice):
    found = dice.where(face=["blue", "gold"], weight=range(3), name=lambda name: len(name) < 3)
    assert list(found) == [Dice(seed=0), Dice(seed=52)]
    assert dice.where(face="gold")[0] == Dice(seed=500)
    assert dice.where(seed=7).seeds == ["7"]
    assert dice.where(seed=range(3, 5)).seeds == dice.where(seed=[3, "0x04"]).seeds == ["3", "4"]
    with pytest.warns(UserWarning, match="no seed here has 're'; did you mean 'red'"):
        assert not dice.where(face="re").where(weight=1).rarity("face")["face"]
    with pytest.raises(ValueError, match="did you mean 'face'"):
        dice.where(fase="red")


def test_text_stays_text_in_a_spreadsheet_and_a_table():
    seeds = ["=1+1", "@SUM(A1)", "-2+3", -5, 'é, "x"', "<img src=x>"]
    survey = es.survey(Dice(), seeds)
    with survey.to_csv("x.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["seed"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", "-5", *seeds[4:]]
    assert rows[0]["name"] == "'=1+1"
    assert survey.to_pandas().loc["=1+1", "weight"] == 1
    assert "<img" not in survey._repr_html_() + survey.rarity("name")._repr_html_()


def test_numpy_reads_a_plain_table_and_excel_gets_its_mark_for_accents():
    plain = es.survey(Dice(), [1, 2]).to_csv("plain.csv")
    assert np.genfromtxt(plain, delimiter=",", names=True)["seed"].tolist() == [1, 2]
    assert es.survey(Dice(), ["é"]).to_csv("accent.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_an_accent_survives_in_a_cell_that_is_not_text():
    write_csv(Path("nodes.csv"), {"node": [("é", 1)]})
    assert "é" in Path("nodes.csv").read_text(encoding="utf-8-sig")


def test_a_failed_seed_is_reported_and_the_rest_go_on():
    with pytest.warns(UserWarning, match="seed bad: it would not grow"):
        survey = es.survey(Dice(), [1, "bad", "0x01", 2])
    assert (survey.seeds, list(survey.failed)) == (["1", "2"], ["bad"])
    with pytest.raises(ValueError, match="one that has a seed"):
        es.survey(es.ImpossibleFigure())


@pytest.mark.slow
def test_any_executor_gives_the_same_survey_and_sweep():
    tree, given = es.ImpossibleTree(), ([0.1, 0.5, 0.9], [0, 1, 2], [0, 2, 0.3, 2])
    rows, order = es.survey(tree, range(60)).rows, es.kuramoto.sweep(*given).order
    assert rows[7].items() >= tree.but(seed=7).traits.items()
    for pool in (ThreadPoolExecutor(2), processes(2)):
        with pool as executor:
            assert es.survey(tree, range(60), executor).rows == rows
            assert (es.kuramoto.sweep(*given, executor=executor).order == order).all()


def test_the_command_line_writes_a_csv(tmp_path):
    assert main(["survey", "impossible-tree", "--seeds", "0:3,oak", "-o", "x.csv"]) == 0
    assert len((tmp_path / "x.csv").read_text().splitlines()) == 5


def test_the_gallery_turns_pages_opens_a_seed_and_keeps_picks(dice):
    gallery = es.gallery(dice)
    gallery.forward.click()
    gallery.wait()
    assert [seed for seed, _ in gallery.grid._thumbnails] == dice[12:24].seeds
    for message in ({"star": "15"}, {"star": "13"}, {"star": "20"}, {"star": "13"}, {"open": "14"}):
        gallery.grid._handle_custom_msg(message, [])
    assert (gallery.picks, gallery.panel.piece) == (["15", "20"], Dice(seed=14))


def test_a_file_given_as_seeds_is_not_taken_for_a_seed(capsys):
    assert main(["survey", "impossible-tree", "--seeds", "traits.csv", "-o", "x.csv"]) == 2
    assert "looks like a file" in capsys.readouterr().err
