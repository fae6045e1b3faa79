//! A switch that only picks constants for phis becomes arithmetic, a shift of a constant, or a load.

use wavepass_analysis::Query;
use wavepass_analysis::fold::fold_icmp;
use wavepass_analysis::pattern::Inspect;
use wavepass_ir::{
    Access, ApInt, BinOp, Block, Builder, CastOp, Flags, Inst, IntPredicate, Linkage, Module, Op,
    Position, Type, UnnamedAddr, Value,
};
use wavepass_transform::{add_edge, remove_predecessor, remove_predecessor_keeping_phis};

use super::edges::{Blocks, Insts};
use super::switch_cases::has_dead_default;
use super::switch_values::results_of;
use super::{Next, Simplifier, require};

const MIN_CASES: usize = 3;

/// How the entries of a table are computed from their index.
enum Table {
    Single(Value),
    Linear { start: ApInt, step: ApInt, flags: Flags },
    Packed { bits: ApInt, entry: Type },
    Memory(Vec<Value>),
}

fn fits_register(m: &Module, len: u64, ty: Type) -> bool {
    m.int_bits(ty).is_some_and(|bits| {
        len.saturating_mul(bits.into()) <= m.data_layout.largest_legal_int().into()
    })
}

impl Table {
    /// Poison entries are holes, which `filler` may stand in for.
    fn of(m: &Module, entries: Vec<Value>, filler: Value) -> Table {
        let filler = entries
            .iter()
            .copied()
            .find(|&entry| !m.is_poison(entry))
            .filter(|_| m.is_poison(filler))
            .unwrap_or(filler);
        let filled =
            || entries.iter().map(|&entry| if m.is_poison(entry) { filler } else { entry });
        if filled().all(|entry| entry == filler) {
            return Table::Single(filler);
        }
        let numbers: Option<Vec<&ApInt>> = filled().map(|entry| m.as_int(entry)).collect();
        if let Some(linear) = numbers.and_then(|numbers| Table::linear(&numbers)) {
            return linear;
        }
        let entry = m.ty(filler);
        let number =
            |value: &Value| m.as_int(*value).cloned().unwrap_or(ApInt::zero(m.scalar_bits(entry)));
        let packed = fits_register(m, entries.len() as u64, entry)
            .then(|| entries.iter().map(number).reduce(|low, high| high.concat(&low)));
        packed.flatten().map_or(Table::Memory(entries), |bits| Table::Packed { bits, entry })
    }

    fn linear(numbers: &[&ApInt]) -> Option<Table> {
        let (start, step) = (numbers[0].clone(), numbers.get(1)?.sub(numbers[0]));
        require(numbers.windows(2).all(|pair| pair[1].sub(pair[0]) == step))?;
        let last = ApInt::new(64, numbers.len() as u64 - 1);
        let is_exact =
            numbers.windows(2).all(|pair| pair[1].sgt(pair[0]) == step.is_strictly_positive())
                && last.significant_bits() <= step.bits()
                && !step.smul_overflow(&last.zext_or_trunc(step.bits())).1;
        Some(Table::Linear {
            start,
            step,
            flags: if is_exact { Flags::NSW } else { Flags::empty() },
        })
    }

    fn read(self, builder: &mut Builder, index: Value, name: &[u8]) -> Value {
        match self {
            Table::Single(only) => only,
            Table::Linear { start, step, flags } => {
                let ty = builder.int_type(step.bits());
                let mut result = builder.int_cast(index, ty, false, "switch.idx.cast");
                for (op, by, name) in
                    [(BinOp::Mul, step, "switch.idx.mult"), (BinOp::Add, start, "switch.offset")]
                {
                    let by = builder.const_ap_int(by);
                    if builder.right_identity(op, ty) != Some(by) {
                        result = builder.binary_with(op, flags, result, by, name);
                    }
                }
                result
            }
            Table::Packed { bits, entry } => {
                let (bits, width) = (builder.const_ap_int(bits), builder.scalar_bits(entry));
                let ty = builder.ty(bits);
                let (index, width) = (
                    builder.int_cast(index, ty, false, "switch.cast"),
                    builder.const_u64(ty, width.into()),
                );
                let amount = builder.binary_with(
                    BinOp::Mul,
                    Flags::NUW | Flags::NSW,
                    index,
                    width,
                    "switch.shiftamt",
                );
                let shifted = builder.binary(BinOp::LShr, bits, amount, "switch.downshift");
                builder.cast(CastOp::Trunc, shifted, entry, "switch.masked")
            }
            Table::Memory(entries) => load_entry(builder, &entries, index, name),
        }
    }
}

fn load_entry(builder: &mut Builder, entries: &[Value], index: Value, name: &[u8]) -> Value {
    let (entry, space) = (builder.ty(entries[0]), builder.data_layout.globals_address_space());
    let array = builder.array_type(entry, entries.len() as u64);
    let (table, contents) =
        (builder.add_variable(name, array, space), builder.const_aggregate(array, entries));
    builder.set_initializer(table, Some(contents));
    builder.set_linkage(table, Linkage::Private);
    builder[table].constant = true;
    builder.global_mut(table).unnamed_addr = Some(UnnamedAddr::Global);
    builder.global_mut(table).align = Some(builder.preferred_align(entry));
    let native = builder.index_type(builder.ty(table));
    let (wide, zero) = (builder.int_cast(index, native, false, ""), builder.null(native));
    let bits = builder.scalar_bits(builder.ty(index));
    if let Some(cast) = wide
        .as_inst()
        .filter(|_| bits < builder.scalar_bits(native) && entries.len() as u64 <= 1 << (bits - 1))
    {
        builder[cast].flags = Flags::NNEG;
    }
    let address = builder.gep(array, &[table.into(), zero, wide], Flags::INBOUNDS, "switch.gep");
    let access = Access::simple(builder.abi_align(entry));
    builder.load(entry, address, access, "switch.load").into()
}

/// The cases of a switch, laid out by their distance from `base`.
struct Plan {
    base: ApInt,
    len: u64,
    /// Whether the index has to be compared with the length.
    checks_range: bool,
    /// Which entries are cases, if the others have to reach the default block.
    valid: Option<ApInt>,
    index_flags: Flags,
    tables: Vec<Table>,
}

impl Simplifier<'_> {
    pub(super) fn switch_to_lookup(&mut self, switch: Inst) -> Option<Next> {
        require(
            (self.options.to_lookup || self.options.to_arithmetic)
                && self.m.case_values(switch).len() >= MIN_CASES,
        )?;
        let (mut join, mut rows) = (None, Vec::new());
        for (case, target) in self.m.cases(switch).collect::<Vec<_>>() {
            let (own, results) = results_of(self.m, switch, Some(case), target)?;
            require(
                *join.get_or_insert(own) == own
                    && results.iter().all(|&result| !self.m.is_vector(self.m.ty(result))),
            )?;
            rows.push((self.m.as_int(case)?.clone(), results));
        }
        let otherwise = self.m.successor(switch, 0);
        let defaults =
            results_of(self.m, switch, None, otherwise).filter(|found| Some(found.0) == join);
        let plan = self.plan(switch, &rows, defaults.as_ref().map(|found| &found.1[..]))?;
        let m = &*self.m;
        let has_tables = self.costs.target.builds_lookup_tables()
            && m.function_string_attr(self.function, "no-jump-tables") != Some(b"true");
        let is_allowed = |table: &Table| match table {
            Table::Memory(_) => self.options.to_lookup && has_tables,
            Table::Packed { .. } => self.options.to_lookup,
            _ => self.options.to_lookup || plan.valid.is_none(),
        };
        require(plan.tables.iter().all(is_allowed))?;
        let phis: Insts = m.phis(join?).collect();
        let (join, is_full) = (join?, rows.len() as u64 == plan.len);
        let range_check = self.replace_by_lookup(switch, join, plan);
        if let Some((branch, (_, defaults))) = range_check.zip(defaults).filter(|_| is_full) {
            for (column, phi) in phis.into_iter().enumerate() {
                let results: Vec<Value> = rows.iter().map(|row| row.1[column]).collect();
                reuse_range_check(self.m, branch, phi, defaults[column], &results);
            }
        }
        Some(Next::SameBlock)
    }

    fn plan(
        &mut self,
        switch: Inst,
        rows: &[(ApInt, Vec<Value>)],
        defaults: Option<&[Value]>,
    ) -> Option<Plan> {
        let m = &mut *self.m;
        let [least, most] = [ApInt::smin, ApInt::smax]
            .map(|pick| rows.iter().fold(rows[0].0.clone(), |best, row| pick(&best, &row.0)));
        let types: Vec<Type> = rows[0].1.iter().map(|&result| m.ty(result)).collect();
        let all_fit = |len: u64| types.iter().all(|&ty| fits_register(m, len, ty));
        let starts_at_zero = !least.is_negative()
            && defaults.is_some()
            && all_fit(most.limited(u32::MAX.into()) + 1);
        let base = if starts_at_zero { ApInt::zero(least.bits()) } else { least.clone() };
        let (mut len, count) = (u64::from(most.sub(&base).to_u32()?) + 1, rows.len() as u64);
        let mut checks_range = !has_dead_default(m, switch);
        let needs_mask = count < len && defaults.is_none() && checks_range;
        require(!needs_mask || (rows.len() > MIN_CASES && fits_register(m, len, Type::I1)))?;
        let is_loadable = |&ty: &Type| {
            self.costs.target.is_legal_type(m, ty)
                || (m.scalar_bits(ty) >= 8
                    && m.scalar_bits(ty).is_power_of_two()
                    && fits_register(m, 1, ty))
        };
        require(all_fit(len) || (types.iter().all(is_loadable) && count * 100 >= len * 40))?;
        // A table that covers every possible value needs no check.
        let possible = Query::default().facts(m).range(m.operand(switch, 0), false);
        if base.is_zero()
            && defaults.is_some()
            && possible.lower.ult(&possible.upper)
            && all_fit(possible.upper.limited(u64::MAX))
        {
            (len, checks_range) = (len.max(possible.upper.limited(u64::MAX)), false);
        }
        let place = |case: &ApInt| case.sub(&base).low_u64() as u32;
        let valid = needs_mask.then(|| {
            let mut valid = ApInt::zero((len as u32).next_power_of_two().max(8));
            rows.iter().for_each(|row| valid.set_bit(place(&row.0), true));
            valid
        });
        let tables = types.iter().enumerate().map(|(column, &ty)| {
            let mut entries =
                vec![defaults.map_or(m.poison(ty), |defaults| defaults[column]); len as usize];
            rows.iter().for_each(|row| entries[place(&row.0) as usize] = row.1[column]);
            Table::of(m, entries, rows[0].1[column])
        });
        let index_flags =
            if checks_range || most.ssub_overflow(&least).1 { Flags::empty() } else { Flags::NSW };
        checks_range &= base.bits() >= 64 || len < 1 << base.bits();
        Some(Plan { tables: tables.collect(), base, len, checks_range, valid, index_flags })
    }

    /// Returns the branch that checks the range of the index, if one is needed.
    fn replace_by_lookup(&mut self, switch: Inst, join: Block, plan: Plan) -> Option<Inst> {
        let m = &mut *self.m;
        let (head, otherwise, mut index) =
            (m.block_of(switch), m.successor(switch, 0), m.operand(switch, 0));
        let (ty, name) = (m.ty(index), [b"switch.table.", m.name(self.function)].concat());
        let mut builder = m.build_at(switch);
        if !plan.base.is_zero() {
            let base = builder.const_ap_int(plan.base);
            index =
                builder.binary_with(BinOp::Sub, plan.index_flags, index, base, "switch.tableidx");
        }
        let mut lookup = builder.add_block(self.function, "switch.lookup", Some(join));
        if plan.checks_range {
            let len = builder.const_u64(ty, plan.len);
            let is_inside = builder.icmp(IntPredicate::Ult, index, len, "");
            builder.branch(is_inside, lookup, otherwise);
        } else {
            builder.jump(lookup);
        }
        builder.position = Some(Position::End(lookup));
        if let Some(valid) = plan.valid {
            builder.set_name(lookup, "switch.hole_check");
            add_edge(&mut builder, otherwise, lookup, head);
            lookup = builder.add_block(self.function, "switch.lookup", Some(join));
            let (ty, valid) = (builder.int_type(valid.bits()), builder.const_ap_int(valid));
            let amount = builder.int_cast(index, ty, false, "switch.maskindex");
            let shifted = builder.binary(BinOp::LShr, valid, amount, "switch.shifted");
            let is_case = builder.cast(CastOp::Trunc, shifted, Type::I1, "switch.lobit");
            builder.branch(is_case, lookup, otherwise);
            builder.position = Some(Position::End(lookup));
        }
        if !plan.checks_range {
            remove_predecessor_keeping_phis(&mut builder, otherwise, head);
        }
        for (phi, table) in builder.phis(join).collect::<Insts>().into_iter().zip(plan.tables) {
            let result = table.read(&mut builder, index, &name);
            builder.add_incoming(phi, result, lookup);
        }
        builder.jump(join);
        for target in m.targets(switch).skip(1).collect::<Blocks>() {
            remove_predecessor(m, target, head);
        }
        m.erase_inst(switch);
        plan.checks_range.then(|| m.terminator(head))
    }
}

/// A comparison of `phi` that only tells the default from the cases is the check of the range.
fn reuse_range_check(m: &mut Module, branch: Inst, phi: Inst, default: Value, results: &[Value]) {
    let head = m.block_of(branch);
    let follows_check = |from| from == head || m.predecessors(from).all(|above| above == head);
    if m.is_erased(phi) || !m.predecessors(m.block_of(phi)).all(follows_check) {
        return;
    }
    for test in
        m.inst_users(phi).filter(|&user| m.block_of(user) == m.block_of(phi)).collect::<Insts>()
    {
        let Some((predicate, _, bound)) =
            m.as_icmp(test.into()).filter(|found| found.2.is_constant())
        else {
            continue;
        };
        let mut verdict = |result| {
            fold_icmp(m, predicate, result, bound)
                .filter(|it| [Value::TRUE, Value::FALSE].contains(it))
        };
        let Some(outside) = verdict(default) else { continue };
        if results.iter().all(|&result| verdict(result).is_some_and(|inside| inside != outside)) {
            let mut same = m.operand(branch, 0);
            if outside == Value::TRUE {
                same = m
                    .build_at(branch)
                    .inst(Op::Binary(BinOp::Xor), Type::I1, &[same, Value::TRUE], "inverted.cmp")
                    .into();
            }
            m.replace_all_uses(test, same);
        }
    }
}
