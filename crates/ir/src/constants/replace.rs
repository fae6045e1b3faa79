//! Rebuilding the constants that use a replaced value, and removing dead ones.

use smallvec::SmallVec;

use super::{Constant, operand_hash};
use crate::{Arrange, Const, Module, Use, Value, Values};

impl Module {
    /// Puts `new` in `slot` of `constant`. If that gives a constant that exists already, or that
    /// has a simpler form, `constant` gives way to it.
    pub(crate) fn replace_in_constant(&mut self, constant: Const, slot: Use, new: Value) {
        let run = std::iter::successors(Some(slot), |&slot| self.next_use(slot));
        let mut slots: SmallVec<[Use; 4]> =
            run.take_while(|&slot| self.user(slot) == constant).collect();
        slots.arrange();

        self.constants.unregister(constant);
        for slot in slots {
            let index = self.operand_index(slot);
            let change =
                operand_hash(index, new).wrapping_sub(operand_hash(index, self.used_value(slot)));
            let hash = &mut self.constants.entries[constant.index()].hash;
            *hash = hash.wrapping_add(change);
            self.relink(slot, new);
        }
        match self.equivalent_of(constant) {
            Some(other) => {
                self.replace_all_uses(constant, other);
                self.destroy_constant(constant.into());
            }
            None => self.constants.register(constant),
        }
    }

    /// Another constant that means the same as `constant`, whose operands have changed.
    fn equivalent_of(&mut self, constant: Const) -> Option<Value> {
        let (ty, operands) = (self.ty(constant), self.operands(constant));
        let simpler = match &self[constant] {
            // Only plain data has a simpler form. Testing first keeps a long array linear.
            Constant::Aggregate if operands.iter().all(|&element| !self.lists_uses(element)) => {
                self.simpler_aggregate(ty, &Values::from_slice(operands))
            }
            Constant::Expr(expr) => {
                self.fold_expr(&expr.clone(), ty, &Values::from_slice(operands))
            }
            _ => None,
        };
        let hash = self.constants.entries[constant.index()].hash;
        let twin = || self.find_constant(hash, ty, &self[constant], self.operands(constant));
        simpler.or_else(|| twin().map(Value::from))
    }

    pub(crate) fn destroy_constant(&mut self, value: Value) {
        if let Some(constant) = value.as_const() {
            self.constants.unregister(constant);
            self.drop_operands(constant);
            self.bury(value);
        }
    }

    /// Whether an instruction or a global uses the constant `value`, at any depth.
    pub fn is_constant_live(&self, value: Value) -> bool {
        self.users(value).any(|user| user.as_const().is_none() || self.is_constant_live(user))
    }

    /// Destroys the constants that use `value` and that nothing live uses. Constants outlive their
    /// last user, so call this before asking whether a global is unused.
    pub fn remove_dead_constant_users(&mut self, value: impl Into<Value>) {
        let users: Values = self.users(value).filter(|user| user.as_const().is_some()).collect();
        for user in users {
            if self.is_erased(user) {
                continue;
            }
            self.remove_dead_constant_users(user);
            if self.is_unused(user) {
                // Metadata that names a dead constant gets poison, where a dead global gives null.
                let poison = self.poison(self.ty(user));
                self.replace_in_metadata(user, poison);
                self.destroy_constant(user);
            }
        }
    }
}
