//! The `uselistorder` directives that make a parser rebuild each use list in its present order.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavepass_ir::{Constant, Function, Global, Module, Value};

use super::Printer;
use super::output::{When, put};

/// By the function whose body holds the directive: a value, and the new place of each use.
#[derive(Default)]
pub(super) struct UseOrders(FxHashMap<Option<Function>, Vec<(Value, Vec<usize>)>>);

/// Values, in the order in which a parser makes them.
struct ReadingOrder<'m> {
    module: &'m Module,
    values: IndexSet<Value, FxBuildHasher>,
}

impl UseOrders {
    pub fn predict(module: &Module) -> UseOrders {
        let mut order = ReadingOrder { module, values: IndexSet::default() };
        let aliases = module.aliases().chain(module.ifuncs()).map(Global::from);
        for global in module.variables().map(Global::from).chain(aliases) {
            order.add(global.into());
        }
        module.functions().for_each(|function| order.add_function(function));

        let mut orders = UseOrders::default();
        for &value in &order.values {
            if let Some(places) = order.shuffle(value) {
                orders.0.entry(module.function_of(value)).or_default().push((value, places));
            }
        }
        orders
    }
}

impl ReadingOrder<'_> {
    fn add_function(&mut self, function: Function) {
        let module = self.module;
        self.add(function.into());
        module.args(function).for_each(|arg| self.add(arg.into()));
        for block in module.blocks(function) {
            self.add(block.into());
            for inst in module.insts(block) {
                let described = module.records(inst).flat_map(|record| module[record].values());
                described.for_each(|value| self.add_inline(value));
                self.add(inst.into());
            }
        }
    }

    fn add(&mut self, value: Value) {
        if self.module.lists_uses(value) && !self.values.contains(&value) {
            self.module.operands(value).iter().for_each(|&operand| self.add_inline(operand));
            self.values.insert(value);
        }
    }

    /// Adds an operand if it is one that is spelt out where it is used.
    fn add_inline(&mut self, operand: Value) {
        let module = self.module;
        let value =
            module.as_metadata(operand).and_then(|md| module.md_as_value(md)).unwrap_or(operand);
        if value.as_const().is_some() || value.as_asm().is_some() {
            self.add(value);
        }
    }

    /// `None` if a parser gives the present order unaided.
    fn shuffle(&self, value: Value) -> Option<Vec<usize>> {
        let module = self.module;
        // A block is made at its first use, so none comes before its definition.
        let defined_at = match module.constant(value) {
            Some(Constant::BlockAddress) => self.values.get_index_of(&module.operand(value, 0)),
            _ => self.values.get_index_of(&value).filter(|_| value.as_block().is_none()),
        };
        module.places_after_reading(value, defined_at, &|user| self.values.get_index_of(&user))
    }
}

impl Printer<'_> {
    pub(super) fn use_order_directives(&mut self, function: Option<Function>) {
        let Some(orders) = self.use_orders.0.remove(&function) else { return };
        put!(self, "\n; uselistorder directives\n");
        for (value, places) in orders {
            put!(self, When(function.is_some(), "  "), "uselistorder ");
            self.typed(value);
            put!(self, ", { ");
            self.commas(places, |printer, place| put!(printer, place));
            put!(self, " }\n");
        }
    }
}
