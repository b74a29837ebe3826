# shellcheck disable=SC2016 # these are variables of jq
# shellcheck disable=SC2016 # the variables are jq's
load common
load verdict

# browse PAGE SCRIPT [FLAG...]: opens the page in Chromium, runs the script after the page's own, and leaves the JSON
# of what it returns in seen.json.
browse() {
    need chromium
    {
        cat "$1"
        cat <<END
<script>{
const all = selector => [...document.querySelectorAll(selector)];
const column = () => [...document.querySelector('tbody').rows].map(row => row.cells[0].textContent);
const sortBy = heading => (all('th button').find(button => button.textContent === heading).click(), column());
const seen = (() => { $2 })();
document.documentElement.textContent = '\\nseen:' + btoa(String.fromCharCode(...new TextEncoder().encode(JSON.stringify(seen)))) + '\\n';
}</script>
END
    } >probed.html
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--user-data-dir=$BATS_TEST_TMPDIR/browser" "${@:3}")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    HOME=$BATS_TEST_TMPDIR timeout 60 chromium "${flags[@]}" --dump-dom "file://$PWD/probed.html" 2>browser.log |
        sed -n 's/^seen://p' | base64 -d >seen.json
    [ -s seen.json ] || HOME=$BATS_TEST_TMPDIR timeout 60 chromium "${flags[@]}" --dump-dom about:blank >/dev/null ||
        skip "Chromium cannot open even an empty page here"
    [ -s seen.json ]
}

@test "a comparison's page sorts by number, draws times, and is light or dark" {
    judge 1 '("a", "b", "c") as $name | {$name, counts: {Ir: 1000}, samples: {wall_ns: noisy(1e6)}} | paired' \
        '({name: "a", Ir: 1090}, {name: "b", Ir: 2500}, {name: "c", Ir: 900}) |
            {name, counts: {Ir}, samples: {wall_ns: (.Ir as $work | noisy($work * 1000))}} | paired' -o page.html
    browse page.html 'all("a").find(link => link.textContent === "c").click();
        return {down: sortBy("Ir"), up: sortBy("Ir"), names: sortBy("Benchmark"), open: all("details[open]").length,
                bars: all(".bars").filter(bars => bars.getBBox().width > 0).length, dots: all("circle").length,
                page: getComputedStyle(document.body).backgroundColor}' --blink-settings=preferredColorScheme=1
    holds seen.json '. == {down: ["b", "a", "c"], up: ["c", "a", "b"], names: ["a", "b", "c"], open: 3, bars: 6,
        dots: 3, page: "rgb(255, 255, 255)"}'
    browse page.html 'return getComputedStyle(document.body).backgroundColor' --blink-settings=preferredColorScheme=0
    holds seen.json '. == "rgb(20, 23, 27)"'
}

@test "a long table filters its rows and their folds, and plots share a wide page but not a narrow one" {
    judge 1 'range(30) | {name: "row \(.)", counts: {Ir: 1000}, samples: {wall_ns: noisy(1e6), cpu_ns: noisy(1e6)}} | paired' \
        'range(30) | {name: "row \(.)", counts: {Ir: (if . == 12 then 2000 else 1000 end)},
            samples: {wall_ns: noisy(1e6), cpu_ns: noisy(1e6)}} | paired' -o page.html
    browse page.html 'const [search, marked] = all(".filter input"), count = () => all(".filter output")[0].value;
        const type = text => (search.value = text, search.dispatchEvent(new Event("input", {bubbles: true})), count());
        const tops = width => (document.body.style.width = width,
            new Set(all("details[open] .plot").map(plot => plot.getBoundingClientRect().top)).size);
        return [type("ROW  29"), all("details:not([hidden])").length, type("regressed"), type(""), (marked.click(), count()),
            tops("1400px"), tops("400px")]'
    holds seen.json '. == ["1 of 30 rows", 1, "1 of 30 rows", "30 rows", "1 of 30 rows", 1, 2]'
}

@test "users' text stays text, and the page refers to no other file" {
    export NAME='</title></svg></script><img src=x onerror="window.ran=1"> &amp; "q"'
    judge 3 '{name: env.NAME, counts: {Ir: 1}, samples: {wall_ns: noisy(1e6)}}, {name: "b", counts: {Ir: 1}}' \
        '{name: env.NAME, counts: {Ir: 2}, samples: {wall_ns: noisy(1e6)}},
         {name: "b", status: "failed", error: env.NAME, stderr: env.NAME}'
    jq '.remarks = [env.NAME] | .old.label = env.NAME |
        .benchmarks[0].stacks = {metric: env.NAME, frames: [[0, env.NAME, 1, 2]]}' out.json >edited.json
    run benchgrind report edited.json -o page.html
    browse page.html 'return {first: column()[0], ran: !!window.ran, foreign: all("img, [src], link").length,
        frames: all(".flame [role=treeitem]").length, links: all("a").every(link => link.getAttribute("href")[0] === "#")}'
    holds seen.json '. == {first: env.NAME, ran: false, foreign: 0, frames: 1, links: true}'
}

@test "one side's results make a page" {
    side results.json '{name: "a", counts: {Ir: 1000}, samples: {wall_ns: noisy(1e6)}}, {name: "b", counts: {Ir: 0}}'
    run -0 benchgrind report results.json --format html
    contains "$output" "Counts against time"
    contains "$output" "20 runs"
}

@test "a live regression has a flame graph, which the saved comparison keeps" {
    need valgrind
    cp "$SOURCE_DIR"/tests/programs/git/steps.[ch] .
    cc -O1 -g -o old steps.c
    echo '#define STEPS 2000' >steps.h
    cc -O1 -g -o new steps.c
    run -1 benchgrind compare --measure counts --commands ./old ./new -o live.html -o saved.json
    holds saved.json '.benchmarks[0].stacks.frames | any(.[1] == "main" and .[0] > 1)'
    run benchgrind report saved.json -o page.html
    cmp live.html page.html

    jq '.benchmarks[0].stacks.frames[1][0] = 7' saved.json >damaged.json
    run -2 benchgrind report damaged.json
    contains "$output" '"stacks"'
}

@test "a flame graph zooms and searches from the keyboard, under the changed lines" {
    judge 1 '{name: "a", counts: {Ir: 1000}}' '{name: "a", counts: {Ir: 1200}}'
    jq '.benchmarks[0] += {
        stacks: {metric: "Ir", frames: [[0, "a", 0, 0], [1, "start", 0, 0], [2, "main", 100, 100, true],
            [3, "gone", 200, 0, true], [3, "parse", 600, 600, true], [4, "malloc", 100, 500]]},
        functions: [{name: "int parse<char>(int)", Ir: {old: 700, new: 1100}, lines: [
            {file: "a.c", line: {old: 6, new: 6}, text: "{"},
            {file: "a.c", line: {old: 7, new: 7}, text: "\tv<b> x;", old_text: "y", touched: true, callee: "malloc",
             Ir: {old: 100, new: 500}}]}]}' out.json >edited.json
    run benchgrind report edited.json -o page.html
    browse page.html 'const widths = () => Object.fromEntries(all("[role=treeitem]:not([hidden])").map(frame =>
            [frame.textContent, Math.round(100 * frame.offsetWidth / frame.parentNode.offsetWidth)]));
        const press = (...keys) => keys.map(key => {
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
            return document.activeElement.textContent;
        });
        const set = (control, values) => {
            Object.assign(control, values);
            ["input", "change"].forEach(kind => control.dispatchEvent(new Event(kind)));
            return widths();
        };
        const stops = all("[role=treeitem]").filter(frame => frame.tabIndex === 0);
        stops[0].focus();
        return {stops: stops.length, first: widths(), path: press("ArrowDown", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter"),
                zoomed: widths(), back: (press("Escape", "/"), widths()),
                typing: document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "m", cancelable: true})),
                found: (set(document.activeElement, {value: "MALL"}), [all("output")[0].value, ...press("Enter", "ArrowUp", "Escape")]),
                change: set(all("select")[0], {value: "change"}), start: set(all("[type=checkbox]")[0], {checked: true}).start,
                name: all(".culprit code")[0].textContent,
                lines: all(".source tr").map(row => [row.className, ...[...row.cells].map(cell => cell.textContent)].join("|"))}'
    holds seen.json '.stops == 1 and .first == {a: 100, main: 100, gone: 14, parse: 79, malloc: 36} and .back == .first'
    holds seen.json '.path == ["main", "parse", "gone", "parse", "parse"] and .zoomed == {a: 100, main: 100, parse: 100, malloc: 45}'
    holds seen.json '.typing and .found == ["1 found: 100 \u2192 500 (+400.0%)", "malloc", "parse", "a"]'
    holds seen.json '.change == {a: 100, main: 100, gone: 33, parse: 67, malloc: 67} and .start == 100'
    holds seen.json '.name == "parse" and
        .lines == ["file|a.c", "||6|6||{", "removed||7||-|y", "added|+400||7|+|\tv<b> x;in malloc"]'
}

@test "a history's graphs mark its steps, and each mark leads to its commit" {
    need git
    "$SOURCE_DIR/tests/programs/history/make-notes" invented 60 2 timed
    (cd invented && benchgrind history -o ../page.html)
    browse page.html 'const commits = marks => [...new Set(all(marks).map(mark =>
            document.querySelector(mark.parentNode.getAttribute("href")).cells[2].textContent))];
        return {steps: commits(".band.bad"), suspected: commits(".band.doubtful"), sparklines: all(".spark").length}'
    holds seen.json '. == {steps: ["Change 11", "Change 48"], suspected: ["Change 12"], sparklines: 4}'
}
