import random
import string

import pytest

from ome_hooks.api import submitting
from ome_hooks.errors import OmeError
from ome_hooks.library.secrets import redact
from ome_hooks.workspace import Workspace

FAKE = "q7Zp4Lm9Xc2Vb8Nn1Kd5"
LEAK = f"Run export API_KEY={FAKE} first."


def stored_anywhere(home):
    return any(FAKE.lower().encode() in path.read_bytes().lower() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("export API_KEY={}", "abcdefghijklmnop"),
        ("AWS_SECRET_ACCESS_KEY={}", FAKE),
        ('{{"password": "{}"}}', "correcthorse"),
        ("数据库密码是{}，别外传", FAKE),
        ("管理员密码 {}", FAKE),
        ("the secret password={}", "hunter2abc"),
        ("口令：{}", FAKE),
        ("admin / pwd: {}", FAKE),
        ("Cookie: sessionid={}; theme=dark", FAKE),
        ("use {} for ome", f"ome_{FAKE}-{FAKE}_x"),
        ("curl -H 'Authorization: Bearer {}'", FAKE),
        ("postgres://app:{}@db/shop", "hunter2"),
        *[
            (command, "FAKEpw9xyz")
            for command in (
                "curl -u admin:{} https://localhost/x",
                "curl 'https://localhost/x?a=1&b=2' \\\n  --user 'admin:{}'",
                "用curl -sSu admin:{}访问",
                "mysql -uroot -p{}",
                "docker exec db mysqldump -h db.local -p'{}' shop",
                "sshpass -p {} ssh -p 2222 prod",
                "`redis-cli -h cache -a {} ping`",
                "docker login -u me -p {} registry.local",
                "mongosh -u app -p {}",
                "sqlcmd -U sa -P {}",
                "ldapsearch -x -w {}",
                "smbclient //files/x -U me%{}",
                "openssl pkcs12 -passin pass:{}",
                "keytool -list -storepass {}",
                "wget --http-password {} localhost",
                "MYSQL_PWD={} mysql",
            )
        ],
        ("sshpass -p {} ssh prod", "letmein"),
        ("mysql -p{} shop", "letmein"),
        ("redis-cli -a {}", "123456"),
        ("sqlplus scott/{}", "FAKEpw9xyz@orcl"),
        ("https://{}@github.com/acme/shop", FAKE),
        ("use {} here", "sk-ant-api03-" + FAKE),
        ("用{}登录", "ghp_" + FAKE + FAKE[:16]),
        ("{}", "AKIA" + FAKE[:16].upper()),
        ("{}", f"eyJ{FAKE}.eyJ{FAKE}.{FAKE}"),
        ("{}", "-----BEGIN RSA " + f"PRIVATE KEY-----\n{FAKE}\n{FAKE}\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_secret_is_cut_out_and_the_rest_stays(text, secret):
    assert redact(text.format(secret)) == text.format("[redacted]")


@pytest.mark.parametrize(
    ("form", "lengths"),
    [
        ("glpat-{}", [20]),
        ("SG.{}.{}", [22, 43]),
        ("M{}.{}.{}", [23, 6, 27]),
        ("123456789:{}", [35]),
        ("sq0csp-{}", [43]),
    ],
)
def test_a_vendors_key_is_found_whichever_characters_it_drew(form, lengths):
    chance, alphabet = random.Random(0), string.ascii_letters + string.digits + "-_"
    for _ in range(300):
        key = form.format(*("".join(chance.choices(alphabet, k=length)) for length in lengths))
        assert redact(f"use {key} here") == "use [redacted] here"


@pytest.mark.parametrize(
    "text",
    [
        "export API_KEY=$STRIPE_API_KEY, API_KEY=<paste-it-here> or API_KEY=your-key-here",
        'token = os.environ["GITHUB_TOKEN"]; password = request.form.password',
        "密码 Argon2id 哈希，密钥 PBKDF2-SHA256 派生，PWD=/srv/app2024，the token OAuth2Token, ome_review_surface",
        "PWD=./frontend, pwd: services/api2, Cookie: locale=en-US2024, private key Secp256k1, token Base64Url2",
        "secret: ${{ secrets.NPM_TOKEN }}",
        "Set max_tokens=10000000. The token is refreshed hourly. Use Bearer authentication.",
        "Hash the password: bcrypt, never md5. The password is SHA256-hashed.",
        "Revert 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b, run task-runner-v2-integration-tests.",
        "postgres://user:password@localhost/db and ssh://git@github.com/acme/shop",
        'curl -u admin:$PASS x; curl -u "$USER:$PASS" x; curl -u user:password x; curl -u me:<password> x',
        'mysql -uroot -p"$PASS"; mysql -u root -p shop2024; sshpass -p <password> ssh prod; redis-cli -a ${PASS}',
        "mkdir -p dir2024; docker run -u 1000:1000 x; docker run --name curl -u 1000:1000 x; cp -a build2024 out",
        "docker run --name mongo -p 27017:27017 mongo; docker run --name mysql -p3306:3306 mysql",
        "Never use sshpass -p with a literal, and redis-cli -a prints a warning. sshpass -e ssh -p 2222 prod",
        "Start mongosh && mkdir -p dump2024. Stop mongod, then mkdir -p data2024",
        "Never commit a file that starts with -----BEGIN RSA PRIVATE KEY-----.",
    ],
)
def test_talk_of_secrets_is_no_secret(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("command", "field"),
    [
        (["learn", "--title", "T", "--rule", LEAK], "rule"),
        (["learn", "--title", LEAK, "--rule", "R"], "title"),
        (["reflect", "start", "--focus", LEAK], "focus"),
        (["reflect", "add", "RUN", "--title", "T", "--summary", "S", "--rule", "R", "--example", LEAK], "examples"),
        (["experience", "edit", "widgets", "--summary", LEAK], "summary"),
        (["experience", "archive", "widgets", "--reason", LEAK], "reason"),
    ],
)
def test_a_command_refuses_a_secret_by_its_field_without_echoing_it(ome, library, home, command, field):
    library.add("widgets", "blue widget")
    run = ome("reflect", "start")["runId"]
    message = ome.error(*(run if part == "RUN" else part for part in command))
    assert f"field {field}" in message
    assert FAKE not in message
    assert not stored_anywhere(home)


def test_an_agents_secret_is_refused(library, home):
    library.add("widgets", "blue widget")
    for attempt in (
        lambda: submitting.submit_card(Workspace(), {"title": "T", "summary": "S", "rule": LEAK}),
        lambda: submitting.submit_record(Workspace(), "memory", {"text": LEAK}),
        lambda: submitting.enrich(Workspace(), "widgets", examples=[LEAK]),
    ):
        with pytest.raises(OmeError, match="looks like a secret"):
            attempt()
    assert not stored_anywhere(home)


def test_a_secret_typed_into_a_draft_blocks_promotion_and_leaves_no_trace_once_edited_out(ome, library, home):
    library.add("leaky", "blue widget", status="draft", rule=LEAK)
    assert "field rule" in ome.error("experience", "promote", "leaky")
    ome("experience", "edit", "leaky", "--rule", "Export the key first.")
    assert not stored_anywhere(home)


def test_a_token_in_the_remote_never_reaches_a_card(ome, repository, library):
    root, _ = repository(remote=f"https://me:{FAKE}@github.com/acme/shop.git")
    assert ome("learn", "--title", "T", "--rule", "R", "--cwd", root)["origin"]["projectKey"] == "github.com/acme/shop"
    assert not stored_anywhere(library.root)


def test_a_password_in_a_command_reaches_neither_a_memory_nor_its_id(ome, home):
    assert "looks like a secret" in ome.error("memory", "add", f"mysql -p{FAKE}")
    assert not stored_anywhere(home)


def test_a_saved_prompt_is_redacted(ome, hook, library, home):
    library.add("widgets", "blue widget")
    ome("config", "set", "privacy.saveRawPrompt", "true")
    assert "(widgets)" in hook.context(f"blue widget. {LEAK}")
    assert "API_KEY=[redacted] first" in next(library.root.glob("usage/journal/*.jsonl")).read_text()
    assert not stored_anywhere(home)
