import io
import pickle

import numpy as np
import pytest

from cchains_core import Cohort, InputError, Settings, discover, discretize, open_analysis, save_analysis
from cchains_core.settings import THESIS

BINARY = Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True)


def test_the_data_chooses_the_preset_and_stated_settings_stay(cohort):
    assert discretize(cohort).settings == Settings(preset="replicable")
    assert discretize(BINARY).settings == THESIS
    assert discretize(BINARY, Settings(min_share=0.05)).settings == THESIS.replace(min_share=0.05)
    assert discretize(BINARY, preset="replicable").settings.departures == {"direction": "either"}


def test_choosing_a_preset_resets_only_what_presets_fill_in():
    settings = Settings(preset="replicable", threshold=0.7, confidence=0.9).replace(preset="thesis")
    assert settings == Settings(preset="thesis", threshold=0.7)
    assert pickle.loads(pickle.dumps(settings)).replace(cutoff=2).departures == {
        "threshold": 0.7,
        "cutoff": 2,
    }


def test_the_key_of_a_matrix_ignores_the_method():
    assert Settings(threshold=0.7).discretization == Settings().discretization != THESIS.discretization
    assert Settings(cutoff=2).method == Settings().method != THESIS.method


@pytest.mark.parametrize("change", [{"cutoff": 3}, {"preset": "thesis"}, {"preset": "modules"}])
def test_discover_refuses_to_ignore_a_setting_of_the_matrix(cohort, change):
    alterations = discretize(cohort)
    with pytest.raises(InputError, match="give that setting or preset to discretize"):
        discover(alterations, **change)
    with pytest.raises(InputError, match="give that setting or preset to discretize"):
        discover(alterations, Settings(**change))


def test_discover_keeps_the_settings_of_the_matrix(cohort):
    alterations = discretize(cohort, preset="thesis", cutoff=1.5)
    expected = Settings(preset="thesis", cutoff=1.5, threshold=0.7)
    assert discover(alterations, Settings(threshold=0.7)).settings == expected
    assert discover(alterations, threshold=0.7).settings == discover(cohort, expected).settings == expected


@pytest.mark.parametrize("two", [2.0, np.int64(2), np.float32(2)])
def test_any_spelling_of_a_number_saves_and_reopens(two):
    file = io.BytesIO()
    save_analysis(file, BINARY, Settings(min_altered=two, cutoff=two, tumours_only=np.False_))
    assert open_analysis(file)[1] == THESIS.replace(min_altered=2, cutoff=2)


@pytest.mark.parametrize(
    "wrong",
    [
        {"min_altered": 2.5},
        {"threshold": "high"},
        {"threshold": None},
        {"tolerant": "no"},
        {"confidence": 95},
        {"min_share": 5},
        {"preset": "best"},
        {"colour": "red"},
        {"genes": 5},
    ],
)
def test_a_wrong_setting_is_refused(wrong):
    with pytest.raises(InputError):
        Settings(**wrong)
