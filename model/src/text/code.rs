//! Indentation, braces and loop heads.

use super::*;

/// A line of code, with the block that it governs.
#[derive(Default)]
pub(super) struct Code {
    pub head: String,
    pub comment: String,
    pub body: Vec<Code>,
    pub otherwise: Vec<Code>,
}

impl Code {
    pub fn line(head: String) -> Code {
        Code { head, ..Code::default() }
    }

    pub fn block(head: String, body: Vec<Code>) -> Code {
        Code { head, body, ..Code::default() }
    }

    pub fn noting(self, comment: String) -> Code {
        Code { comment, ..self }
    }

    pub fn render(block: &[Code]) -> String {
        let mut text = String::new();
        block.iter().for_each(|code| code.write("", &mut text));
        text
    }

    fn write(&self, indent: &str, text: &mut String) {
        let braces = self.body.len() > 1 || !self.otherwise.is_empty();
        let open = if braces { " {" } else { "" };
        let slashes = if self.comment.is_empty() { "" } else { "  // " };
        *text += &format!("{indent}{}{open}{slashes}{}\n", self.head, self.comment);
        let inner = format!("{indent}  ");
        self.body.iter().for_each(|code| code.write(&inner, text));
        if !self.otherwise.is_empty() {
            *text += &format!("{indent}}} else {{\n");
            self.otherwise.iter().for_each(|code| code.write(&inner, text));
        }
        if braces {
            *text += &format!("{indent}}}\n");
        }
    }
}

impl Printer<'_> {
    /// `for (var = first; test; var += step)`
    pub(super) fn for_head(self, var: Var, first: &str, test: &str, step: i64) -> String {
        let name = self.var(var);
        let step = if step == 1 { "++".into() } else { format!(" += {step}") };
        format!("for ({name} = {first}; {test}; {name}{step})")
    }

    pub(super) fn only_if(self, condition: &Cond, code: Code) -> Code {
        match condition.is_true() {
            true => code,
            false => Code::block(format!("if ({})", self.cond(condition)), vec![code]),
        }
    }
}
