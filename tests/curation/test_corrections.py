import pytest

from ome_hooks.curation.corrections import correction


@pytest.mark.parametrize(
    "message",
    [
        "No, this repo uses pnpm",
        "don’t edit the generated client by hand",
        "That's wrong, amounts are in cents",
        "use pytest fixtures instead of setUp",
        "ok but never force-push to main",
        "You forgot the changelog again",
        "why did you delete the fixture?",
        "Stop adding comments to every line",
        "revert that, the old name is public",
        "不对，金额的单位是分",
        "我不是说过了吗，别直接改生产库",
        "以后提交前都要先跑 lint",
        "你又把锁文件删了",
        "用 pnpm，不要用 npm",
    ],
)
def test_a_correction_is_recognised(message):
    assert correction(message, opens_conversation=False)


@pytest.mark.parametrize(
    "message",
    [
        "add a retry to the upload",
        "No, thanks",
        "no errors now, great",
        "I don't know why it hangs",
        "don't worry about it",
        "the job never finishes",
        "what is wrong with this query?",
        "how many times does it retry?",
        "look at this:\n```\nerror: you forgot a semicolon\n```",
        "from the manual:\n> Never call this twice",
        "这两个有什么区别，分别用在哪",
        "要不要加个缓存",
        "接口报错了，帮我看看",
        "表格的列不对齐",
        "加一个记住密码的选项",
    ],
)
def test_an_ordinary_message_is_not(message):
    assert correction(message, opens_conversation=False) is None


def test_the_first_message_sets_terms_unless_it_looks_back():
    assert correction("Add paging. Don't touch the schema", opens_conversation=True) is None
    assert correction("From now on, run the linter first", opens_conversation=True)


def test_of_a_long_paste_only_the_correcting_line_is_kept():
    log = "worker 7 heartbeat ok\n" * 50_000
    assert correction(f"{log}I told you to use the staging queue", False) == "I told you to use the staging queue"
