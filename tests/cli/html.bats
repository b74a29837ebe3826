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
document.documentElement.textContent = '\\nseen:' + btoa(JSON.stringify(seen)) + '\\n';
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
    browse page.html 'const frame = all(".flame [role=treeitem]").find(frame => frame.textContent === "main");
        const before = parseFloat(frame.style.width);
        frame.click();
        return [before, parseFloat(frame.style.width)]'
    holds seen.json '.[0] < 70 and .[1] > 99.9'

    jq '.benchmarks[0].stacks.frames[1][0] = 7' saved.json >damaged.json
    run -2 benchgrind report damaged.json
    contains "$output" '"stacks"'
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
