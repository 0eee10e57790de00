//! Updates of one cell whose order does not matter.

use crate::*;

/// LLVM's fast-math flag that allows reassociation.
const REASSOCIATE: u32 = 1;

impl Scop {
    /// Whether two statements may update a common cell in either order.
    pub fn commute(&self, a: StatementId, b: StatementId) -> bool {
        self.reduction(a).is_some_and(|operator| self.reduction(b) == Some(operator))
    }

    /// The associative and commutative operator in `cell = cell op value`, where neither the value
    /// nor the statement's condition reads the cell. Floating point counts only under `reassoc`.
    pub fn reduction(&self, id: StatementId) -> Option<Operator> {
        let Statement { target, value, when, .. } = &self.statements[id];
        let reads_cell = |id: &ExprId| self.exprs.loads([*id]).contains(&target);
        let (mut node, mut found) = (*value, None);
        while let Expr { op: Op::Apply(operator, flags), args, ty } = &self.exprs[node] {
            let [operand] = args.iter().copied().filter(reads_cell).collect::<Vec<_>>()[..] else {
                return None;
            };
            let operator = match operator {
                _ if ty.is_float() && flags & REASSOCIATE == 0 => return None,
                Operator::Sub if operand == args[0] => Operator::Add,
                Operator::FSub if operand == args[0] => Operator::FAdd,
                _ if operator.is_multiply_add() && operand == args[2] => Operator::FAdd,
                Operator::Add
                | Operator::Mul
                | Operator::And
                | Operator::Or
                | Operator::Xor
                | Operator::FAdd
                | Operator::FMul => operator.clone(),
                Operator::Intrinsic(name)
                    if ["smin", "smax", "umin", "umax", "minnum", "maxnum"]
                        .contains(&&name[..]) =>
                {
                    operator.clone()
                }
                _ => return None,
            };
            if *found.get_or_insert(operator.clone()) != operator {
                return None;
            }
            node = operand;
        }
        found.filter(|_| self.exprs[node].access() == Some(target) && !when.iter().any(reads_cell))
    }
}
