import json

import pytest


def test_a_setting_is_previewed_then_changed(ome):
    assert ome("config", "preview", "retrieval.maxCards", "2")["diff"] == [
        {"key": "retrieval.maxCards", "previous": 4, "next": 2}
    ]
    assert ome("config", "get")["retrieval"]["maxCards"] == 4
    ome("config", "set", "retrieval.maxCards", "2")
    assert ome.text("config", "get", "retrieval.maxCards") == "2\n"


def test_saving_keeps_unknown_keys_and_adds_those_that_the_older_tool_needs(ome, library):
    library.root.mkdir()
    (library.root / "config.json").write_bytes(b'\xef\xbb\xbf{"mine": 1, "retrieval": {"minScore": 400}}\r\n')
    assert ome("config", "get")["retrieval"]["minScore"] == 40
    ome("config", "set", "hooks.systemMessage", "off")
    saved = json.loads((library.root / "config.json").read_text())
    assert (saved["mine"], saved["hooks"]) == (1, {"systemMessage": False})
    assert saved.keys() >= {"version", "privacy", "codex", "createdAt", "updatedAt"}


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("retrieval.maxCard", "2", "Did you mean retrieval.maxCards"),
        ("retrieval.maxCards", "many", "valid integer"),
        ("retrieval.minScore", "140", "0 to 100"),
        ("recall.governance", "maybe", "'on' or 'off'"),
        ("context.assembly", "{", "not valid JSON"),
        ("context.assembly", '{"sort_by": "x"}', "sort_by"),
    ],
)
def test_a_wrong_setting_is_refused_and_nothing_is_written(ome, library, key, value, cause):
    assert cause in ome.error("config", "set", key, value)
    assert not (library.root / "config.json").exists()


def test_a_wrong_value_in_the_file_is_named_and_can_be_mended(ome, library):
    library.root.mkdir()
    (library.root / "config.json").write_text('{"retrieval": {"maxCards": "lots"}}')
    assert "retrieval.maxCards" in ome.error("match", "anything")
    ome("config", "set", "retrieval.maxCards", "3")
    assert ome("match", "anything", "--explain")["limit"] == 3


def test_a_newer_config_is_refused_and_left_alone(ome, library):
    library.root.mkdir()
    (library.root / "config.json").write_text('{"version": 2}')
    assert "Upgrade" in ome.error("config", "set", "retrieval.maxCards", "3")
    assert (library.root / "config.json").read_text() == '{"version": 2}'


def test_the_library_is_found_by_flag_then_variable_then_pointer(ome, home, monkeypatch):
    ome("config", "set", "dataDir", "~/pointed")
    assert ome("config", "get")["dataDir"] == str(home / "pointed")
    monkeypatch.setenv("OME_HOME", str(home / "variable"))
    assert ome("config", "get")["dataDir"] == str(home / "variable")
    assert ome("--data-dir", home / "flag", "config", "get")["dataDir"] == str(home / "flag")


def test_version_one_may_be_written_with_a_decimal_point(ome, library):
    library.root.mkdir()
    (library.root / "config.json").write_text('{"version": 1.0, "retrieval": {"maxCards": 2}}')
    assert ome("config", "get", "retrieval.maxCards")["value"] == 2
