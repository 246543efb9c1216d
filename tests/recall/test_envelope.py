def envelope(ome, prompt):
    return ome("match", prompt, "--explain")["envelope"]


def test_a_plain_task(ome):
    prompt = "Fix UI and validate in browser"
    assert envelope(ome, prompt) == {
        "summary": prompt,
        "language": "en",
        "taskTypes": ["ui"],
        "surfaces": ["ui"],
        "risks": [],
        "operations": ["fix"],
        "constraints": [],
        "files": [],
        "commands": [],
        "intentModes": ["execute"],
        "ruleSignals": [
            {"id": "explicit_execute", "polarity": "positive", "weight": 8, "reason": "explicit execution wording"},
            {
                "id": "ui_surface",
                "polarity": "positive",
                "weight": 8,
                "reason": "UI, frontend, or browser surface wording",
            },
        ],
        "keywords": ["UI", "validate", "browser"],
        "negatives": [],
        "negativeKeywords": [],
        "segments": [prompt],
        "length": 30,
    }


def test_files_commands_risks_and_exclusions_are_derived(ome):
    found = envelope(
        ome, "修改src/pay.ts里的退款逻辑，不要导出。Run `npm test -- pay` before you deploy to production."
    )
    assert (found["language"], len(found["segments"])) == ("mixed", 2)
    assert (found["files"], found["commands"]) == (["src/pay.ts"], ["npm test -- pay"])
    assert (found["negatives"], found["constraints"], found["negativeKeywords"]) == (
        ["不要导出"],
        ["不要导出"],
        ["导出"],
    )
    assert "production" in found["risks"]


def test_a_chinese_question_rules_nothing_out(ome):
    assert envelope(ome, "是不是退款回调重复了，要不要加索引")["negativeKeywords"] == []


def test_query_variants_hold_the_other_language(ome):
    assert "退款" in ome("match", "issue a refund", "--explain")["queryVariants"][-1]
