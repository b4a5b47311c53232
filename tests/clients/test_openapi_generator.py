"""openapi-generator makes a client in each language, and those that can run here play games."""

import json
import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from tests.clients.commands import npm_install, run
from tests.clients.later_release import NEW_EVENTS, NEW_VALUES, SWAP_FIRST, later_release
from tests.support import needs
from tests.support.contract import spec
from tests.support.servers import ROOT

pytestmark = pytest.mark.slow

JAR = str(files("openapi_generator_cli") / "openapi-generator.jar")
BOTS = Path(__file__).with_name("bots")
# A Java program that runs for only seconds gains nothing from the JVM's slower optimisations.
SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def generate(folder, generator, *options):
    """Generates a client in `build`, within the folder."""
    command = ("generate", "-i", ROOT / "openapi.yaml", "-g", generator, "-o", "build", *options)
    run(folder, needs.program("java"), *SHORT_LIVED, "-jar", JAR, *command)
    return folder / "build"


def build_java(folder):
    """The generator's own jar has Jackson, so that this needs no Maven repository.

    It lacks jackson-databind-nullable, and `openApiNullable=false` does without that.
    """
    client = generate(folder, "java", "--library", "native", "-p", "openApiNullable=false")
    libraries = f"{JAR}:{needs.file('/usr/share/java/geronimo-annotation-1.3-spec.jar')}"
    sources = (*client.glob("src/main/**/*.java"), ROOT / "examples/java/Bot.java")
    javac = (needs.program("javac"), *(f"-J{option}" for option in SHORT_LIVED))
    run(folder, *javac, "-proc:none", "-encoding", "UTF-8", "-cp", libraries, "-d", "out", *sources)
    return "java", *SHORT_LIVED, "-cp", f"out:{libraries}", "Bot"


def build_go(folder):
    """Debian's copy of the client's one library is used, so that this needs no Go proxy."""
    go, library = needs.program("go"), "gopkg.in/validator.v2"
    shutil.copytree(ROOT / "examples/go", folder, dirs_exist_ok=True, ignore=lambda *_: ["build"])
    generate(folder, "go")
    shutil.copytree(needs.file(f"/usr/share/gocode/src/{library}"), folder / "validator")
    (folder / "validator/go.mod").write_text(f"module {library}\n")
    run(folder, go, "mod", "edit", "-replace", f"{library}=./validator")
    run(folder, go, "build", "-mod=mod", "-buildvcs=false", "-o", "bot", GOPROXY="off")
    return ("./bot",)


def build_python(folder):
    return sys.executable, shutil.copy(BOTS / "bot.py", generate(folder, "python"))


def build_typescript(folder):
    generate(folder, "typescript-fetch")
    shutil.copy(BOTS / "bot.ts", folder)
    npm_install(folder, needs.program("npm"), "typescript@5.9.3", "@types/node@20")
    options = ("--strict", "--target", "es2022", "--module", "commonjs", "--outDir", "out")
    run(folder, "node_modules/.bin/tsc", *options, "bot.ts")
    return "node", "out/bot.js"


def build_ruby(folder):
    return needs.program("ruby"), "-I", generate(folder, "ruby") / "lib", BOTS / "bot.rb"


def build_php(folder):
    needs.file("/usr/share/php/GuzzleHttp")
    generate(folder, "php")
    return needs.program("php"), BOTS / "bot.php"


def check_game(output, reason):
    """Checks what every bot prints at the end of its game."""
    assert re.search(r"(?m)^placed [RGBY]\d\w? in column \d$", output), output
    assert re.search(rf"(?m)^winners \[.*\] by {reason}$", output), output
    assert re.search(r"(?m)^the replay has [1-9]\d* moves$", output), output
    assert "one more move is refused with game_over\n" in output, output


@pytest.mark.parametrize(
    "build", [build_java, build_go, build_python, build_typescript, build_ruby, build_php]
)
def test_a_client_plays_against_this_release_and_a_later_one(stack, tmp_path, build):
    bot = build(tmp_path)
    today = run(tmp_path, *bot, QUATRO_URL=stack.url)
    check_game(today, "(line|draw)")
    assert "unknown" not in today

    # Ruby's client gives nil for an event or a move that has a field which it does not know.
    with later_release(stack.url, SWAP_FIRST, adds_fields=build is not build_ruby) as proxy:
        later = run(tmp_path, *bot, QUATRO_URL=proxy.url)
    check_game(later, NEW_VALUES["reason"])
    assert re.search(r"(?m)^swapped \[ ?5\D+6 ?\]$", later), later
    assert re.search(r"(?m)^a line by (color|number)$", later), later
    assert later.count("cheered\n") == len(NEW_EVENTS), later
    assert "swap" in [body.get("type") for _, body in proxy.posted]


def test_other_languages_get_a_file_for_each_model(tmp_path):
    """These are not compiled, because their libraries come only from their own registries."""
    suffixes = {"csharp": "cs", "dart": "dart", "kotlin": "kt", "rust": "rs", "swift6": "swift"}
    for generator in suffixes:
        settings = {"generatorName": generator, "inputSpec": str(ROOT / "openapi.yaml")}
        (tmp_path / f"{generator}.json").write_text(json.dumps(settings | {"outputDir": generator}))
    batch = ("batch", "--fail-fast", "--threads", "1", *tmp_path.glob("*.json"))
    run(tmp_path, needs.program("java"), *SHORT_LIVED, "-jar", JAR, *batch)

    schemas = spec()["components"]["schemas"]
    models = {name.lower() for name, schema in schemas.items() if schema.get("type") != "string"}
    for generator, suffix in suffixes.items():
        sources = tmp_path.glob(f"{generator}/**/*.{suffix}")
        # A generator puts "model" before a name that its language reserves.
        written = {path.stem.lower().replace("_", "").removeprefix("model") for path in sources}
        assert models - written == set(), generator
