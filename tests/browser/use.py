"""Usage: use.py TEST REPORT.html. One of the tests of test_report.c, with real clicks and keys."""

import json
import sys
from pathlib import Path

import chromium
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

CHART = """const chart = Chart.getChart(document.querySelector(
    `.shown :is([data-view=${arguments[0]}], [data-insight=${arguments[0]}]) canvas`));"""


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def texts(selector):
    return [
        each.text
        for each in browser.find_elements(By.CSS_SELECTOR, selector)
        if each.is_displayed()
    ]


def soon(condition):
    WebDriverWait(browser, 20, poll_frequency=0.05).until(lambda _: condition())


def go(link):
    browser.find_element(By.LINK_TEXT, link).click()
    soon(lambda: link in texts("nav [aria-current]"))


def chooses(label):
    soon(lambda: find("section.shown .chosen").text.startswith(label + ":"))


def ask(view, expression):
    return browser.execute_script(f"{CHART} return {expression};", view)


def lines(view):
    return dict(
        ask(view, "chart.data.datasets.map(set => [set.label, set.data.map(point => point.y)])")
    )


def emulate(command, **settings):
    browser.execute_cdp_cmd("Emulation." + command, settings)


def press(*keys):
    ActionChains(browser).send_keys(*keys).perform()


def tab_to(selector):
    for _ in range(60):
        press(Keys.TAB)
        if browser.execute_script("return document.activeElement.matches(arguments[0])", selector):
            return
    raise AssertionError("Tab does not reach " + selector)


def overview():
    assert texts("section.shown h2") == ["Test GPU"]
    row = texts(".shown .summary tbody tr")[1].split()
    assert row == [
        "rig",
        "6",
        "cases",
        "honest",
        "4",
        "slow",
        "2",
        "2.52×",
        "1.00×",
        "to",
        "8.00×",
        "none",
        "raced",
    ], row
    assert "wrong rig bad-nan 6" in texts("section.shown .table tbody tr")[1]
    find("section.shown .table tbody tr:nth-child(2) a").click()
    chooses("rig n=1 reuse=1")
    assert "bad-nan" in " ".join(texts(".shown .details .wrong + td"))


def no_charts():
    browser.execute_script("delete window.Chart")
    go("rig")
    Select(find(".shown select[name=n]")).select_by_value("4")
    soon(lambda: "built without Chart.js" in find(".shown [data-view=sizes] .plot").text)
    assert texts(".shown .details tbody tr") and not texts("section.shown canvas")


def charts():
    go("rig")
    Select(find(".shown select[name=reuse]")).select_by_value("1")
    Select(find(".shown select[name=n]")).select_by_value("4")
    chooses("rig n=4 reuse=1")
    assert lines("sizes") == {"honest": [0.002, 0.002, 0.002], "slow": [0.001, 0.004, 0.016]}
    assert "slow wins, then honest from n ≈ 2." in find(".shown [data-view=sizes] .note").text
    assert len(texts("section.shown canvas")) == 5
    assert lines("roofline")["honest"] == [5e5] * 4
    assert texts(".shown .command code")[0].startswith("gputune sweep rig n=4 reuse=1 --plugin ")

    colour = "chart.data.datasets.find(set => set.label === 'slow').borderColor"
    assert len({ask(view, colour) for view in ("sizes", "errors", "samples", "roofline")}) == 1
    browser.find_elements(By.CSS_SELECTOR, ".shown .legend button")[1].click()
    assert list(lines("sizes")) == ["honest"]

    canvas = find(".shown [data-view=sizes] canvas")
    x, y = ask("sizes", "Object.values(chart.getDatasetMeta(0).data[2].getCenterPoint())")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    pointer = ActionChains(browser).move_to_element_with_offset(
        canvas, x - canvas.size["width"] / 2, y - canvas.size["height"] / 2
    )
    pointer.perform()
    soon(lambda: "n=16: 2 ms" in str(ask("sizes", "chart.tooltip.body")))
    ActionChains(browser).click().perform()
    chooses("rig n=16 reuse=1")
    find(".shown .map tr:nth-child(2) td:last-child a").click()
    chooses("rig n=1 reuse=9")


def tables():
    go("gemm")
    cases = "section.shown > div:last-of-type"
    assert len(texts(cases + " tbody tr")) == 20
    find(cases + " .more").click()
    assert len(texts(cases + " tbody tr")) == 24
    for first in ("n=12 batch=1", "n=1 batch=2"):
        find(cases + " th:nth-child(3) button").click()
        assert texts(cases + " tbody td")[0] == "gemm " + first
    find(cases + " input").send_keys("BATCH=2 n=1")
    assert texts(cases + " tbody td:first-child") == ["gemm n=1 batch=2"]
    find(cases + " input").send_keys("1")
    assert texts(cases + " tbody td:first-child") == ["gemm n=11 batch=2"]
    find(cases + " tbody a").click()
    chooses("gemm n=11 batch=2")
    browser.back()
    go("Other")
    assert texts("section.shown h2") == ["gemm on Other"]
    go("Side by side")
    assert texts("#versus .gains tbody tr") == ["gemm 24 24 0.50×", "rig 6 6 0.50×"]
    assert texts("#versus .table tbody tr")[0].split()[-1] == "0.50×"
    browser.find_element(By.LINK_TEXT, "gemm n=3 batch=2").click()
    chooses("gemm n=3 batch=2")


def keyboard():
    tab_to(".tabs [href$=rig]")
    press(Keys.ENTER)
    tab_to("select[name=n]")
    press(Keys.HOME)
    chooses("rig n=1 reuse=1")
    press(Keys.DOWN)
    chooses("rig n=4 reuse=1")
    tab_to(".map a[title^='rig n=16 reuse=9']")
    press(Keys.ENTER)
    chooses("rig n=16 reuse=9")
    assert browser.switch_to.active_element.get_attribute("aria-current") == "true"


def media():
    go("rig")
    ink = "Chart.defaults.color"
    light = ask("sizes", ink)
    emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    soon(lambda: ask("sizes", ink) != light)
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert ask("sizes", ink) == light and len(texts("h2")) == 7
    assert len(texts("#d0-gemm > div:last-of-type tbody tr")) == 24
    browser.execute_script("dispatchEvent(new Event('afterprint'))")
    emulate("setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False)
    for link in ("gemm", "Overview", "Side by side"):
        go(link)
        soon(lambda: browser.execute_script("return document.documentElement.scrollWidth <= 360"))
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert find("#d0-rig canvas").size["width"] < find("body").size["width"] / 2


def no_script():
    emulate("setScriptExecutionDisabled", value=True)
    browser.refresh()
    assert len(texts("#d0-gemm > noscript.rows tbody tr")) == 24
    browser.find_element(By.LINK_TEXT, "rig n=4 reuse=9").click()
    soon(lambda: "declined picky cpu it is picky" in texts("article:target tbody tr"))


def download():
    folder = Path("downloads").resolve()
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
    )
    for name in ("tuning.json", "tuning.csv", "tuning.h"):
        browser.find_element(By.LINK_TEXT, name).click()
        soon((folder / name).exists)
    assert json.loads((folder / "tuning.json").read_text())["device"] == "Test GPU"


def profile():
    go("gemm")
    assert "40 launches, GPU idle 79% of the time: bound by launches" in texts(".shown .profile b")
    assert "kernel gemmSN_NN_kernel 40 105 µs" in texts(".shown .profile tbody tr")[0]


def names():
    awkward = Path("awkward.txt").read_text()
    assert awkward in texts("section.shown h2")[0]
    go("rig")
    assert awkward in find(".shown .legend").text and awkward in find(".shown .chosen").text
    assert awkward in find(".shown .details tbody").text and awkward in list(lines("samples"))[0]
    assert browser.execute_script(
        "return window.broken === undefined && !document.querySelector('img')"
    )


def open_tuned():
    browser.get(chromium.address(sys.argv[2], "d0-rig/0"))
    soon(lambda: texts(".insight h4"))


def rows_of(view):
    return [" ".join(row.split()) for row in texts(f"[data-insight={view}] tr")]


def points(view, dataset):
    return ask(view, f"chart.data.datasets[{dataset}].data.map(point => [point.x, point.y])")


def insight():
    open_tuned()
    assert texts(".insight .facts") == [
        "32 candidates, 18 with a time. The best is TILE=4 MODE=fast IDLE=0, at 1.00 ms."
    ]
    assert "TILE=4" not in " ".join(texts(".insight .edge"))
    assert rows_of("weights")[1:] == ["TILE 4 2.52×", "MODE fast 1.50×", "IDLE 0 1.00×"]
    assert texts(".weights .faint th") == ["IDLE"]
    assert rows_of("values")[:5] == [
        "TILE best spread timed",
        "1 4.00 ms 6",
        "2 2.00 ms 6",
        "4 1.00 ms 6",
        "16 none 0",
    ]
    assert find(".spread").get_attribute("title").startswith("4.00 ms to 6.00 ms")
    assert rows_of("pairs") == [
        "MODE=fast MODE=slow",
        "TILE=1 4.00× 6.00×",
        "TILE=2 2.00× 3.00×",
        "TILE=4 1.00× 1.50×",
        "TILE=16 none none",
    ]
    assert rows_of("reasons")[1:] == [
        "declined 8 it needs 1024 bytes, and may have 48 TILE=16 TILE=16 MODE=fast IDLE=0",
        "wrong 6 y[1] is -1.5e+01, and should be 2 IDLE=3 TILE=1 MODE=fast IDLE=3",
        "skipped 6 its code and launches are those of tiled:IDLE=0:MODE=fast:TILE=1 IDLE=2 "
        "TILE=1 MODE=fast IDLE=2",
    ]

    # The second race goes on from the first, which found the candidate that it ran again.
    assert points("progress", 0) == [[1, 0.004], [2, 0.002], [21, 0.001], [35, 0.001]]
    assert "The best came after 21 s of 35 s." in find("[data-insight=progress] .note").text
    assert points("registers", 0) == [[128, 0.001]] and len(points("registers", 1)) == 18
    assert points("occupancy", 0) == [[0.25, 0.001]]
    assert texts("[data-insight=spills] .note") == ["Every candidate has no spills."]
    assert "128 registers" in ask("registers", "chart.data.datasets[0].data[0].tip[1]")


def insight_choices():
    open_tuned()
    tab_to("select[name=columns]")
    press(Keys.DOWN)
    assert rows_of("pairs")[0] == "IDLE=0 IDLE=1 IDLE=2 IDLE=3"
    press(Keys.HOME)
    assert rows_of("pairs")[:2] == ["TILE=1 TILE=2 TILE=4 TILE=16", "IDLE=0 4.00× 2.00× 1.00× none"]
    assert find("select[name=rows]").get_attribute("value") == "IDLE"

    find("select[name=variant]").send_keys(Keys.DOWN)
    assert texts(".insight h4")[0] == "The parameters of second"
    assert browser.switch_to.active_element.get_attribute("name") == "variant"
    assert "DEPTH=8 (the largest tried); widen it" in find(".insight .edge").text
    assert len(texts(".insight figure")) == 2
    press(Keys.UP)
    assert rows_of("pairs")[0] == "TILE=1 TILE=2 TILE=4 TILE=16"

    charts = (
        "return Object.keys(Chart.instances).length - document.querySelectorAll('canvas').length"
    )
    Select(find(".shown select[name=n]")).select_by_value("2")
    chooses("rig n=2")
    assert not find(".insight").text and browser.execute_script(charts) == 0


def insight_media():
    open_tuned()
    ring = "chart.data.datasets[0].borderColor"
    light = ask("registers", ring), find(".heat .best").value_of_css_property("background-color")
    emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    soon(lambda: ask("registers", ring) != light[0])
    assert find(".heat .best").value_of_css_property("background-color") != light[1]
    emulate("setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False)
    soon(lambda: browser.execute_script("return document.documentElement.scrollWidth <= 360"))
    emulate("setScriptExecutionDisabled", value=True)
    browser.refresh()
    soon(lambda: "TILE 4 2.52×" in texts("article:target .weights tr"))
    assert texts("article:target .reasons td")[:2] == ["declined", "8"]


def insight_names():
    awkward = Path("awkward.txt").read_text()
    open_tuned()
    for part in (".facts", ".weights", ".heat", ".reasons .prose", "select[name=variant]"):
        assert awkward in find(".insight " + part).text, part
    assert "<img src>" in rows_of("values")[0] and awkward in " ".join(rows_of("values"))
    assert browser.execute_script(
        "return window.broken === undefined && !document.querySelector('img')"
    )


def large_space():
    open_tuned()
    assert texts(".insight .facts")[0].startswith("10,000 candidates, 9,000 with a time.")
    assert [row.split()[0] for row in rows_of("weights")[1:]] == ["A", "B", "C", "D"]
    assert len(rows_of("reasons")) == 2 and "1 to 2 " in " ".join(rows_of("values"))
    assert len(points("progress", 2)) < 2500 and len(points("progress", 1)) == 1
    assert browser.execute_script("return document.querySelectorAll('.shown *').length") < 3000


def reference():
    browser.get("about:blank")
    browser.get(chromium.address(sys.argv[2], "d0-solve"))
    assert browser.execute_script("return scrollY") == 0
    assert "cg-cusparse" in lines("sizes")
    looks = {}
    for op in ("gemm", "quadform", "inverse", "solve", "chain"):
        go(op)
        for name, look in ask("sizes", "chart.data.datasets.map(s => [s.label, s.borderColor])"):
            assert looks.setdefault(name, look) == look, name
        assert len({looks[name] for name in lines("sizes")}) == len(lines("sizes")), op
    assert "batch=128 dtype=c64" in find(".shown [data-view=sizes] .note").text
    chooses("chain n=80 batch=128 dtype=c64")
    Select(find(".shown select[name=dtype]")).select_by_value("c128")
    chooses("chain n=64 batch=128 dtype=c128")
    assert "then blocked from n ≈ 20," in find(".shown [data-view=sizes] .note").text
    # Both 31 and 32 were swept, and their labels would overlap.
    ticks = ask("sizes", "chart.scales.x.ticks.map(tick => tick.value)")
    assert 32 in ticks and 31 not in ticks, ticks


def empty():
    assert "holds no results" in find("main").text


if __name__ == "__main__":
    browser = chromium.start()
    try:
        browser.get(chromium.address(sys.argv[2]))
        globals()[sys.argv[1]]()
        assert not (messages := browser.get_log("browser")), messages
    finally:
        browser.quit()
