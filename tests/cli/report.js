// Runs at the end of a report, and leaves what it sees there in an element as JSON.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const text = (selector) => document.querySelector(selector).innerText;
const drawn = (selector, root) =>
  all(selector, root).filter((e) => e.checkVisibility() && e.getBBox().width + e.getBBox().height > 0);
const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

all("details").forEach((details) => (details.open = true));
const boxes = drawn(".tree rect").map((box) => box.getBoundingClientRect());
const seen = {
  title: document.title,
  foreign: all("script, link, i, [src], [href]:not([href^='#'])")
    .filter((element) => element !== document.currentScript)
    .map((element) => element.outerHTML),
  excerpt: text(".nest .source"),
  listing: text("#listing"),
  before: text(".before"),
  after: text(".after"),
  overflows: document.documentElement.scrollWidth > innerWidth,
  treeBoxes: boxes.length,
  treeOverlaps: boxes.some((a, n) => boxes.slice(0, n).some((b) => meet(a, b))),
  planes: all(".figures").map((plane) => ({
    dots: drawn(".dot circle", plane).length,
    arrows: drawn(".dot path", plane).length,
    firstTiles: all(".tiles", plane).map((figure) => {
      const { width, height } = figure.querySelector(".area").getBBox();
      return { width, height };
    }),
  })),
};

const result = document.body.appendChild(document.createElement("script"));
result.type = "application/json";
result.textContent = JSON.stringify(seen).replaceAll("<", "\\u003c");
