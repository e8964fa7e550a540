"""How soon the extension's tags appear after the last key, in Chromium.

Usage: python benchmarks/extension.py MODEL DRAFT [REPEATS]

The draft must get a confident tag, or the extension shows nothing.
"""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

PAGE = """<textarea class="compose-field"></textarea><script>
onkeydown = (event) => (pressed = event.timeStamp);
waited = new Promise((done) => {
  const observer = new MutationObserver(() => done(performance.now() - pressed));
  onload = () => observer.observe(document.body, {childList: true});
});
</script>"""


def waits(folder: Path, draft: str, repeats: int) -> list[float]:
    """Milliseconds, each on a fresh page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            "",
            executable_path=shutil.which("chromium"),
            ignore_default_args=["--disable-extensions"],
            args=[
                f"--load-extension={folder}",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        browser.route("https://*/**", lambda r: r.fulfill(body=PAGE, content_type="text/html"))
        page, times = browser.new_page(), []
        for _ in range(repeats):
            page.goto("https://phanpy.social/")
            page.wait_for_timeout(300)
            page.evaluate("(text) => document.querySelector('textarea').value = text", draft)
            page.press("textarea", "Shift")
            page.wait_for_selector(".tagsmith-bar")
            times.append(page.evaluate("waited"))
        return times


def main(model: str, draft: str, repeats: str = "50") -> None:
    with TemporaryDirectory() as home:
        folder = Path(home, "extension")
        arguments = ["extension", shutil.copy(model, home), "--folder", folder, "--port", "0"]
        command = [sys.executable, "-m", "tagsmith", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stderr if line.startswith("Serving"))
                times = sorted(waits(folder, draft, int(repeats)))
            finally:
                server.terminate()
    print(f"median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
