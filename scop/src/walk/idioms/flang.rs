//! Flang's runtime call for `a = b` with an allocatable `a`, as loops again.
//!
//! The guard makes sure that the shapes agree, so that nothing is reallocated.

use super::*;
use polynest_llvm::Kind;

pub const ASSIGN: &str = "_FortranAAssign";
const SAME_SHAPE: &str = "an assignment does not reallocate its array";

/// Offsets in a `CFI_cdesc_t`. Each dimension has a lower bound, an extent and a stride.
const RANK: i64 = 20;
const TYPE: i64 = 21;
const DIMENSIONS: i64 = 24;

fn element_of(code: u64) -> Option<Scalar> {
    Some(match code {
        7..=10 => Scalar::Int(8 << (code - 7)),
        27 => Scalar::Float,
        28 => Scalar::Double,
        _ => return None,
    })
}

impl<'m> Walker<'_, '_, 'm> {
    pub fn assignment(&mut self, call: Value<'m>, to: Value<'m>, from: Value<'m>) -> Walk<'m, ()> {
        let decline = || Stop::from(Reason::Call(ASSIGN.into()).at(call));
        let constant = |offset| match self.source.analyses.kind(self.filled(call, from, offset)?) {
            Kind::Constant(bits) => Some(bits),
            _ => None,
        };
        let (rank, ty) = constant(RANK)
            .filter(|rank| (1..8).contains(rank))
            .zip(constant(TYPE).and_then(element_of))
            .ok_or_else(decline)?;
        let [target, source] = [
            self.descriptor(call, to, 0, Scalar::Pointer)?,
            self.descriptor(call, from, 0, Scalar::Pointer)?,
        ];
        let (Some(View::Pointer(Root::Fixed(base), _)), Some(View::Pointer(other, _))) =
            (self.rely_on(&target), self.rely_on(&source))
        else {
            return Err(decline());
        };
        if other == Root::Fixed(base) {
            return Err(decline());
        }
        let address = self.invariants.index(base);
        self.demand(Cond::zero(address).negated(), SAME_SHAPE);

        let (mut dimensions, mut packed) = (Vec::new(), Index::from(ty.bytes()));
        for dimension in 0..rank as i64 {
            let mut fields = Vec::new();
            for (descriptor, field) in
                [to, from].into_iter().flat_map(|d| (0..3).map(move |field| (d, field)))
            {
                let symbol = self.descriptor(
                    call,
                    descriptor,
                    DIMENSIONS + 24 * dimension + 8 * field,
                    Scalar::INDEX,
                )?;
                let field = Guess::derive(|owed| self.signed(symbol.take(owed)?, 64, owed));
                fields.push(self.rely(&field.ok_or_else(decline)?));
            }
            let [lower, extent, stride, their_lower, their_extent, their_stride] = &fields[..]
            else {
                unreachable!("there are six")
            };
            let filled = Cond::le(1, extent).and(Cond::equal(extent, their_extent));
            // Counting from the lower bounds gives the subscripts that other statements have.
            let their_lower = Some(their_lower.clone())
                .filter(|lower| lower.as_constant().is_none() && lower.is_affine())
                .unwrap_or(lower.clone());
            self.demand(
                filled.and(Cond::equal(stride, &packed)).and(Cond::equal(lower, &their_lower)),
                SAME_SHAPE,
            );
            dimensions.push((
                lower.clone(),
                extent.clone(),
                packed.clone(),
                their_lower,
                their_stride.clone(),
            ));
            packed = packed * extent;
        }
        let (outer, mut pointers) = (self.place.scope, [target, source]);
        for (lower, extent, stride, their_lower, their_stride) in dimensions.into_iter().rev() {
            if !lower.is_affine() || !extent.is_affine() {
                return Err(decline());
            }
            let counter = self.implicit_loop(lower.clone(), extent);
            let steps = [(&counter - lower) * stride, (counter - their_lower) * their_stride];
            for (pointer, step) in pointers.iter_mut().zip(&steps) {
                *pointer = pointer.advanced(step);
            }
        }
        let value = self.load(&pointers[1], ty, call)?;
        self.store(&pointers[0], value, call)?;
        self.place.scope = outer;
        Ok(())
    }

    /// A field of a descriptor.
    fn descriptor(
        &mut self,
        call: Value<'m>,
        descriptor: Value<'m>,
        offset: i64,
        ty: Scalar,
    ) -> Walk<'m, Symbol> {
        let decline = Reason::Call(ASSIGN.into()).at(call);
        if self.passed_slot(descriptor).is_some() {
            let value = self
                .filled(call, descriptor, offset)
                .filter(|value| value.ty().scalar() == Some(ty));
            let value = value.ok_or(decline)?;
            // Flang resets the lower bound of an empty array. Any bound copies the same cells.
            let is_lower = offset >= DIMENSIONS && (offset - DIMENSIONS) % 24 == 0;
            return self.symbol(match self.source.analyses.kind(value) {
                Kind::Apply(Operator::Select, _, sides) if is_lower => sides[2],
                _ => value,
            });
        }
        let pointer = self.symbol(descriptor)?;
        let Some(View::Pointer(..)) = pointer.hint() else { return Err(decline.into()) };
        self.load(&pointer.advanced(&offset.into()), ty, call)
    }

    /// The value that the call's block stores at an offset of a descriptor made just for it.
    fn filled(&self, call: Value<'m>, descriptor: Value<'m>, offset: i64) -> Option<Value<'m>> {
        let instructions = call.block()?.instructions();
        self.solver.spend(instructions.len());
        let before = instructions.into_iter().rev().skip_while(|&value| value != call).skip(1);
        let kinds = before.map(|value| self.source.analyses.kind(value));
        let uses_it = |kind: &Kind<'m>| match kind {
            Kind::Call { arguments, .. } => arguments.contains(&descriptor),
            _ => false,
        };
        let is_field = |pointer| self.passed_slot(pointer) == Some((descriptor, offset));
        kinds.take_while(|kind| !uses_it(kind)).find_map(|kind| match kind {
            Kind::Store { value, pointer } if is_field(pointer) => Some(value),
            _ => None,
        })
    }

    /// The stack slot and offset of a pointer, if the slot only hands a descriptor to assignments.
    pub fn passed_slot(&self, pointer: Value<'m>) -> Option<(Value<'m>, i64)> {
        let kind = |value| self.source.analyses.kind(value);
        let (slot, offset) = self.source.analyses.constant_offset(pointer).unwrap_or((pointer, 0));
        let stores_to = |user, at| matches!(kind(user), Kind::Store { value, .. } if value != at);
        let assigns =
            |user: &Value<'m>| matches!(kind(*user), Kind::Call { name, .. } if name == ASSIGN);
        let is_harmless = |user: &Value<'m>| match kind(*user) {
            Kind::Offset(..) => {
                self.source.analyses.constant_offset(*user).is_some()
                    && user.users().into_iter().all(|next| stores_to(next, *user))
            }
            Kind::Lifetime(_) => true,
            _ => assigns(user) || stores_to(*user, slot),
        };
        let users = if slot.is_stack_slot() { slot.users() } else { Vec::new() };
        self.solver.spend(users.len());
        (users.iter().any(assigns) && users.iter().all(is_harmless)).then_some((slot, offset))
    }
}
