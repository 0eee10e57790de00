//! `polynest report`, with Chromium and Graphviz as its readers.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::common::{self, Sandbox, assert_contains};

const FILE: &str = "<i>&\"a.c";
const MARKUP: &str =
    r#"</code></table><script>document.title = "ran"</script><img src=x> &lt; {{ 7 }}"#;

fn with_report() -> Sandbox {
    let sandbox = Sandbox::new();
    let source = format!(
        "void kernel(int n, double *a, double *b, double *c) {{
           for (int i = 0; i < n; i++) // {MARKUP}
             for (int k = 0; k < n; k++)
               for (int j = 0; j < n; j++)
                 c[i * n + j] += a[i * n + k] * b[k * n + j];
         }}"
    );
    let options = "tile-rows=4;stream-tile=40";
    sandbox
        .write(FILE, &source)
        .run(&format!("polynest --options '{options}' report '{FILE}' --dot a.dot"));
    sandbox
}

/// What `report.js` finds in the page once it is laid out.
fn observe(sandbox: &Sandbox) -> Value {
    let page = fs::read_to_string(sandbox.path("report.html")).unwrap();
    sandbox.write("probed.html", &format!("{page}<script>{}</script>", include_str!("report.js")));
    let mut browser = sandbox.command(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
         --disable-background-networking --disable-component-update --user-data-dir=profile \
         '--host-resolver-rules=MAP * ~NOTFOUND' --window-size=800,600 --dump-dom",
    );
    // Chromium has no sandbox for root.
    if fs::metadata(sandbox.path("probed.html")).unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    let dom = common::run(browser.arg(format!("file://{}", sandbox.path("probed.html").display())))
        .stdout;
    let found = dom.split_once(r#"<script type="application/json">"#).expect("the probe ran").1;
    serde_json::from_str(found.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_browser_draws_the_pictures_and_shows_source_as_text() {
    let page = observe(&with_report());
    assert_eq!(page["title"], format!("{FILE} · polynest"));
    assert_eq!(page["foreign"], json!([]));
    assert_contains(page["excerpt"].as_str().unwrap(), MARKUP);
    assert_contains(page["listing"].as_str().unwrap(), MARKUP);
    assert_contains(page["before"].as_str().unwrap(), "for (i1 = 0; i1 < n; i1++)");
    assert_contains(page["after"].as_str().unwrap(), "lockstep (row < 4");
    assert_eq!((&page["overflows"], &page["treeOverlaps"]), (&json!(false), &json!(false)));
    assert!(page["treeBoxes"].as_u64() > Some(5));

    // Only the sum over k orders iterations: in its planes, each dot but the first follows one.
    let planes = page["planes"].as_array().unwrap();
    let arrows: Vec<_> = planes.iter().map(|plane| &plane["arrows"]).collect();
    assert_eq!(arrows, [56, 0, 56]);
    assert!(planes.iter().all(|plane| plane["dots"] == 64));
    // The last plane is that of i and k: tiles are 4 rows high, and streams 40 steps long.
    assert_eq!(planes[2]["firstTiles"][0]["height"], 4);
    assert_eq!(planes[2]["firstTiles"][1]["width"], 40);
}

#[test]
fn graphviz_reads_the_dependence_graph() {
    let drawn = with_report().run("dot -Tsvg a.dot");
    assert_eq!(drawn.stderr, "");
    assert_contains(&drawn.stdout, "c: flow, anti, output (0, +, 0)");
    assert_contains(&drawn.stdout, "&lt;i&gt;&amp;&quot;a.c:2 in kernel");
}

#[test]
fn a_failure_writes_no_page() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.c", "int x = ;").write("good.c", "int x;");
    assert_contains(&sandbox.fail("polynest report bad.c"), "cannot compile bad.c");
    assert_contains(&sandbox.fail("polynest report good.c -o ./good.c"), "is the source file");
    assert_contains(&sandbox.fail("polynest report good.c -o no/a.html"), "cannot write no/a.html");
    assert_eq!(sandbox.run("ls").stdout, "bad.c\ngood.c\n");
}
