"""The output formats."""

import json
import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import jsonschema
from support.device_code import fatbin, ptx
from support.workspace import CALLS, PROGRAM, ROOT, Workspace

FORMATS = ("text", "json", "sarif", "junit", "github", "markdown")
HOSTILE = "::error::x\n::stop-commands::y \x1b[31m<b>&]]>[a](b)`|'$(touch pwned)\u202e##[group]"


class Reports(Workspace):
    def setUp(self):
        super().setUp()
        self.cuda_library("out/libk.so", fatbin("sm_80"))

    def render(self, name, more=""):
        return self.run_abicheck(f"out --gpu H100 --format {name} {more}").stdout

    def test_text(self):
        self.assertEqual(self.render("text").splitlines()[:4], [
            "error[no-kernel-image]: out/libk.so has no code for H100 (sm_90)",
            "  found    sm_80 cubin, no PTX, for probe",
            '  causes   "no kernel image is available for execution on the device" (error 209)',
            "  fix      nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 ...",
        ])  # fmt: skip

    def test_json_follows_the_published_schema(self):
        schema = json.loads((ROOT / "docs/schema.json").read_text())
        self.write("k.ptx", ptx())
        commands = {"check": ["out --gpu H100", "out"], "preflight": ["preflight k.ptx --gpu A100,T4 --kernel probe"], "machine": ["machine"],
                    "inspect": ["inspect --kernels --libraries ."], "explain": ["explain 209", "explain rules"]}  # fmt: skip
        for name, runs in commands.items():
            for arguments in runs:
                document = json.loads(self.run_abicheck(f"{arguments} --format json").stdout)
                jsonschema.validate(document, {"$ref": f"#/$defs/{name}", "$defs": schema["$defs"]})
                jsonschema.validate(document, schema)

    def test_sarif(self):
        (run,) = json.loads(self.render("sarif"))["runs"]
        result = run["results"][0]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])
        self.assertEqual(
            (result["level"], result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]),
            ("error", "out/libk.so"),
        )
        self.cuda_library("out/libk.so", fatbin("sm_80"), fatbin("sm_80", kernel="more"))
        again = json.loads(self.run_abicheck(f"{self.folder}/out/ --gpu H100 --format sarif").stdout)["runs"][0][
            "results"
        ][0]
        self.assertEqual(again["partialFingerprints"], result["partialFingerprints"])

    def test_junit_github_and_markdown(self):
        self.assertEqual(ElementTree.fromstring(self.render("junit")).get("failures"), "1")
        self.assertRegex(
            self.render("github"), r"^::error file=out/libk.so,title=abicheck no-kernel-image::.*%0Afix: nvcc"
        )
        self.assertRegex(self.render("markdown"), r"\| out/libk.so \|( none \|){4}( native \|){3}")

    def test_one_run_writes_several_and_is_repeatable(self):
        for number in range(30):
            self.write(f"out/{number}.fatbin", fatbin(f"sm_{70 + number % 2 * 5}", kernel=f"k{number}"))
        printed = self.render("text", " ".join(f"--report {name}={name}.out" for name in FORMATS if name != "markdown"))
        self.assertEqual(printed, self.render("text"))
        for name in FORMATS[:-1]:
            self.assertEqual((self.folder / f"{name}.out").read_text(), self.render(name))

    def test_names_stay_text(self):
        self.write(f"out/{HOSTILE}".encode().decode() + os.fsdecode(b"\xff"), fatbin("sm_75", kernel=HOSTILE))
        outputs = {name: self.render(name) for name in FORMATS}
        outputs["inspect"] = self.sh("cd out; abicheck inspect --kernels .")
        for name, text in outputs.items():
            self.assertNotIn("\x1b", text, name)
            if name != "json":
                self.assertNotIn("\ufffd" if name != "sarif" else "\0", text, name)
            commands = re.findall(r"^\s*::[^ ]*", text, re.MULTILINE)
            self.assertEqual(commands, ["::error"] * 2 if name == "github" else [], name)
        self.assertIn(HOSTILE, json.loads(outputs["json"])["findings"][0]["path"])
        self.assertEqual(len(ElementTree.fromstring(outputs["junit"]).findall(".//failure")), 2)
        self.assertRegex(
            json.loads(outputs["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"][
                "artifactLocation"
            ]["uri"],
            r"^[\w/%.~-]+$",
        )
        prose = [line for line in outputs["markdown"].splitlines() if not line.startswith("    ")]
        self.assertNotRegex("\n".join(prose), r"<b>|[^\\]\]\(|\u202e")
        self.assertNotIn("##[", outputs["text"] + outputs["inspect"])

    def test_suggested_commands_quote_names(self):
        self.library("lib/libwork.so")
        self.cc("app", CALLS, "lib/libwork.so")
        (self.folder / "lib").rename(self.folder / "-a b'$(touch pwned)\n`x`")
        fix = self.assert_finds(".", "missing-library")["fixes"][1]
        self.sh(f"{fix}\n./app")
        self.assertFalse((self.folder / "pwned").exists())

    def test_colour_only_on_a_terminal(self):
        for variables, coloured in (({"TERM": "xterm"}, True), ({"TERM": "xterm", "NO_COLOR": "1"}, False)):
            reader, terminal = pty.openpty()
            subprocess.run(
                [PROGRAM, "out", "--gpu", "H100"],
                cwd=self.folder,
                stdout=terminal,
                env=self.environment | variables,
                check=False,
            )
            self.assertEqual(b"\x1b[" in os.read(reader, 4096), coloured)
            os.close(reader)
            os.close(terminal)
