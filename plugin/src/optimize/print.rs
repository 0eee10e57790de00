//! The pass `print<polynest-scops>`.

use super::*;
use polynest_model::text::Printer;

/// Prints the models of a function's nests, with the plan for each.
pub fn print_scops<'m>(function: Function<'m>, analyses: &Analyses<'m>, options: &Options) {
    with_optimizer(function, analyses, options, Vec::new(), false, |optimizer| {
        let mut pending = optimizer.outermost();
        pending.reverse();
        while let Some(id) = pending.pop() {
            let Some(nest) = optimizer.candidate(id) else { continue };
            let (name, solver) = (optimizer.name(&nest), Solver::new(options.max_operations));
            match optimizer.lift(&nest, &solver) {
                Ok(lifted) => {
                    let printer = Printer(&lifted.scop);
                    let plan =
                        optimizer.plan(&nest, &lifted, &solver).map(|plan| printer.plan(&plan));
                    eprintln!(
                        "nest {name}\n{}{}",
                        printer.scop(),
                        plan.unwrap_or_else(|miss| format!("no plan: {}\n", miss.message))
                    );
                }
                Err(miss) => {
                    eprintln!("nest {name}\nno model: {}\n", miss.message);
                    pending.extend(optimizer.source.cfg.loops[id].children.iter().rev());
                }
            }
        }
        false
    });
}
