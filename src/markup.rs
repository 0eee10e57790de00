//! Fills in the templates of pages and pictures.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("report/page.html")),
    ("pictures.html", include_str!("report/pictures.html")),
    ("page.css", include_str!("report/page.css")),
    ("graph.dot", include_str!("report/graph.dot")),
    ("chart.svg", include_str!("chart/chart.svg")),
];

/// Every text in `values` is escaped.
pub fn render(template: &str, values: &impl Serialize) -> Result<String> {
    let mut templates = Environment::new();
    // The graph has labels of Graphviz's HTML-like kind.
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    TEMPLATES.into_iter().try_for_each(|(name, text)| templates.add_template(name, text))?;
    Ok(templates.get_template(template)?.render(Serde(values))? + "\n")
}
