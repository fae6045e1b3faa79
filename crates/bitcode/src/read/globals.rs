//! The records of variables, functions and aliases. Each version added fields at the end.

use std::collections::VecDeque;

use wavepass_ir::{
    AliasData, AttrKind, CallingConv, Comdat, ComdatSelection, Def, DllStorage, Function,
    FunctionOperand, Global, Linkage, ObjectFormat, Sanitizers, Symbol, ThreadLocal, Triple, Type,
    Visibility,
};

use super::record::{Record, address_space, alignment, item, optional_item};
use super::types::TypeId;
use super::{Reader, Result, require};
use crate::codes::choices::{
    CODE_MODELS, DLL_STORAGES, LINKAGES, SELECTIONS, THREAD_MODELS, UNNAMED_ADDRS,
};
use crate::codes::module as codes;

/// The linkages that meant a comdat of the global's own name, before there were comdats.
const LINKAGES_WITH_COMDAT: [u64; 4] = [1, 4, 10, 11];

/// Where a global holds a constant. They are filled in this order, each kind from its last global.
#[derive(Clone, Copy)]
enum Holding {
    Initializer,
    Target,
    Operand(FunctionOperand),
}

#[derive(Default)]
pub(super) struct Globals {
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
    comdats: Vec<Comdat>,
    /// Each with the number of its constant. A list for each kind of [`Holding`].
    unfilled: [Vec<(Global, Holding, u64)>; 3],
    with_own_comdat: Vec<Global>,
    /// The functions whose bodies are still to come, each with its type.
    pub bodiless: VecDeque<(Function, TypeId)>,
}

impl Globals {
    fn await_constant(&mut self, global: impl Into<Global>, holding: Holding, number: Option<u64>) {
        let list = match holding {
            Holding::Initializer => 0,
            Holding::Target => 1,
            Holding::Operand(_) => 2,
        };
        self.unfilled[list].extend(number.map(|number| (global.into(), holding, number)));
    }
}

/// The fields that decide how a global is linked, as they were written.
struct Linking {
    linkage: u64,
    visibility: u64,
    dll_storage: Option<u64>,
    unnamed_addr: u64,
    dso_local: u64,
}

fn thread_model(code: u64) -> Option<ThreadLocal> {
    THREAD_MODELS.decode(code).or((code != 0).then_some(ThreadLocal::GeneralDynamic))
}

impl<'b> Reader<'b> {
    pub(super) fn global_record(&mut self, code: u64, record: Record) -> Result<()> {
        match code {
            codes::SECTION => self.globals.sections.push(self.module.symbol(record.text())),
            codes::COLLECTOR => self.globals.collectors.push(self.module.symbol(record.text())),
            codes::COMDAT => self.comdat(record)?,
            codes::VARIABLE => self.variable(record)?,
            codes::FUNCTION => self.function(record)?,
            codes::ALIAS | codes::OLD_ALIAS | codes::IFUNC => self.alias(code, record)?,
            _ => {}
        }
        Ok(())
    }

    /// Empty in old files, which name their globals in a block of its own.
    fn leading_name(&mut self, record: &mut Record) -> Result<&'b [u8]> {
        if self.version < 2 { Ok(&[]) } else { self.string_at(record.numbers()?) }
    }

    fn comdat(&mut self, mut record: Record) -> Result<()> {
        let name = self.leading_name(&mut record)?;
        let selection = SELECTIONS.decode(record.number()?).unwrap_or(ComdatSelection::Any);
        let name = if self.version < 2 { record.counted()?.text() } else { name.to_vec() };
        let comdat = self.module.comdat(self.module.symbol(name));
        self.module[comdat].selection = selection;
        self.globals.comdats.push(comdat);
        Ok(())
    }

    /// The type and address space of a global, which the oldest files give as a typed pointer.
    fn pointee_and_space(&self, number: u64, space: Option<u64>) -> Result<(Type, TypeId, u32)> {
        let (ty, id) = self.any_type(number)?;
        if let Some(space) = space {
            return Ok((ty, id, address_space(space)?));
        }
        let (pointee, id) = self.types.pointee(id)?;
        Ok((pointee, id, self.module.address_space(ty).unwrap_or(0)))
    }

    fn declare(&mut self, global: Global, pointee: TypeId, linking: Linking) {
        let id = self.types.derive(self.module.ty(global), pointee);
        self.values.push(global.value(), id);

        let linkage = LINKAGES.iter().find(|&&(code, _)| code == linking.linkage);
        let data = self.module.global_mut(global);
        data.visibility =
            *item(Visibility::ALL, linking.visibility).unwrap_or(&Visibility::Default);
        data.dll_storage = match (linking.dll_storage, linking.linkage) {
            (Some(code), _) => DLL_STORAGES.decode(code),
            (None, 5) => Some(DllStorage::Import),
            (None, 6) => Some(DllStorage::Export),
            (None, _) => None,
        };
        data.unnamed_addr = UNNAMED_ADDRS.decode(linking.unnamed_addr);
        data.dso_local = linking.dso_local == 1;
        self.module.set_linkage(global, linkage.map_or(Linkage::External, |&(_, linkage)| linkage));
    }

    fn place(&mut self, global: Global, [align, section]: [u64; 2]) -> Result<()> {
        let section = optional_item(&self.globals.sections, section)?;
        let section = section.filter(|&section| !self.module[section].is_empty());
        let data = self.module.global_mut(global);
        (data.align, data.section) = (alignment(align)?, section);
        Ok(())
    }

    fn join_comdat(&mut self, global: Global, number: Option<u64>, linkage: u64) -> Result<()> {
        match number {
            Some(number) => {
                self.module.global_mut(global).comdat =
                    optional_item(&self.globals.comdats, number)?;
            }
            None if LINKAGES_WITH_COMDAT.contains(&linkage) => {
                self.globals.with_own_comdat.push(global);
            }
            None => {}
        }
        Ok(())
    }

    fn partition(&mut self, global: Global, record: &mut Record) -> Result<()> {
        if let Ok(place @ [_, (1..)]) = record.numbers() {
            let name = self.string_at(place)?;
            self.module.global_mut(global).partition = Some(self.module.symbol(name));
        }
        Ok(())
    }

    fn variable(&mut self, mut record: Record) -> Result<()> {
        let name = self.leading_name(&mut record)?;
        let [ty, flags, initializer, linkage, align, section] = record.numbers()?;
        let (ty, id, space) = self.pointee_and_space(ty, (flags & 2 != 0).then_some(flags >> 2))?;
        require(self.module.can_be_field(ty), "a variable has a type that memory cannot hold")?;
        let variable = self.module.add_variable(name, ty, space);
        let global = Global::from(variable);
        self.globals.await_constant(global, Holding::Initializer, initializer.checked_sub(1));
        self.place(global, [align, section])?;

        let [visibility, thread_local, unnamed_addr, externally_initialized] =
            [(); 4].map(|()| record.or_zero());
        let dll_storage = record.optional();
        self.join_comdat(global, record.optional(), linkage)?;
        let attrs = self.module[self.attributes.list(record.or_zero())].function();
        let dso_local = record.or_zero();
        self.partition(global, &mut record)?;
        let data = &mut self.module[variable];
        (data.constant, data.attrs) = (flags & 1 != 0, attrs);
        data.externally_initialized = externally_initialized != 0;
        data.sanitizers = Sanitizers::from_bits_truncate(record.or_zero() as u8);
        data.code_model = CODE_MODELS.decode(record.or_zero());
        self.module.global_mut(global).thread_local = thread_model(thread_local);
        self.declare(
            global,
            id,
            Linking { linkage, visibility, dll_storage, unnamed_addr, dso_local },
        );
        Ok(())
    }

    fn function(&mut self, mut record: Record) -> Result<()> {
        self.settle_layout()?;
        let name = self.leading_name(&mut record)?;
        let [ty, conv, is_declaration, linkage, attrs, align, section, visibility] =
            record.numbers()?;
        let [collector, unnamed_addr, prologue] = [(); 3].map(|()| record.or_zero());
        let (dll_storage, comdat) = (record.optional(), record.optional());
        let [prefix, personality, dso_local] = [(); 3].map(|()| record.or_zero());
        let default_space = self.module.data_layout.program_address_space();
        let space = record.optional().map_or(Ok(default_space), address_space)?;

        let (ty, id) = match self.any_type(ty)? {
            (ty, id) if self.module.is_ptr(ty) => self.types.pointee(id)?,
            explicit => explicit,
        };
        let signature = self.module.as_function_type(ty).ok_or("a function has another type")?;
        let params: Vec<_> =
            (1..=signature.params.len()).map(|it| self.types.part(id, it)).collect();
        self.spend(params.len())?;
        require(conv <= CallingConv::MAX.into(), "a calling convention can be 1023 at most")?;
        let conv = CallingConv(conv as u16);
        let mut attrs =
            self.with_pointee_types(self.attributes.list(attrs), params.iter().copied())?;
        if let (CallingConv::X86_INTR, Some(&frame)) = (conv, params.first()) {
            attrs = self.with_pointee_type(attrs, 0, AttrKind::ByVal, frame)?;
        }

        let function = self.module.add_function_in(name, ty, space);
        let gc = optional_item(&self.globals.collectors, collector)?;
        let data = &mut self.module[function];
        (data.conv, data.attrs, data.gc) = (conv, attrs, gc);
        let global = Global::from(function);
        self.place(global, [align, section])?;
        self.join_comdat(global, comdat, linkage)?;
        self.partition(global, &mut record)?;
        self.declare(
            global,
            id,
            Linking { linkage, visibility, dll_storage, unnamed_addr, dso_local },
        );
        for (which, number) in [
            (FunctionOperand::Prologue, prologue),
            (FunctionOperand::Prefix, prefix),
            (FunctionOperand::Personality, personality),
        ] {
            self.globals.await_constant(global, Holding::Operand(which), number.checked_sub(1));
        }
        if is_declaration == 0 {
            self.globals.bodiless.push_back((function, id));
        }
        Ok(())
    }

    fn alias(&mut self, code: u64, mut record: Record) -> Result<()> {
        let name = self.leading_name(&mut record)?;
        let ty = record.number()?;
        let space = if code == codes::OLD_ALIAS { None } else { Some(record.number()?) };
        let (ty, id, space) = self.pointee_and_space(ty, space)?;
        let [target, linkage] = record.numbers()?;
        let (is_ifunc, visibility) = (code == codes::IFUNC, record.or_zero());
        let (dll_storage, thread_local, unnamed_addr) = match is_ifunc {
            true => (Some(0), 0, 0),
            false => (record.optional(), record.or_zero(), record.or_zero()),
        };
        let dso_local = record.or_zero();

        let stand_in = self.module.poison(self.module.ptr_type(space));
        let global = self.module.add_alias(name, AliasData { ty, is_ifunc }, stand_in).into();
        self.globals.await_constant(global, Holding::Target, Some(target));
        self.module.global_mut(global).thread_local = thread_model(thread_local);
        self.partition(global, &mut record)?;
        self.declare(
            global,
            id,
            Linking { linkage, visibility, dll_storage, unnamed_addr, dso_local },
        );
        Ok(())
    }

    /// Hands the globals those of their constants that have been read.
    pub(super) fn initialize_globals(&mut self) -> Result<()> {
        for list in std::mem::take(&mut self.globals.unfilled) {
            self.spend(list.len())?;
            for (global, holding, number) in list.into_iter().rev() {
                if number < self.values.len().into() {
                    self.fill(global, holding, number)?;
                } else {
                    self.globals.await_constant(global, holding, Some(number));
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self, global: Global, holding: Holding, number: u64) -> Result<()> {
        let constant = self.constant(number)?;
        let ty = self.module.ty(constant);
        match (global.value().def(), holding) {
            (Def::Function(function), Holding::Operand(which)) => {
                self.module.set_function_operand(function, which, Some(constant));
            }
            (Def::Variable(variable), _) if ty == self.module[variable].ty => {
                self.module.set_initializer(variable, Some(constant));
            }
            (Def::Alias(alias), _)
                if ty == self.module.ty(alias) || self.module[alias].is_ifunc =>
            {
                self.module.set_operand(alias, 0, constant);
            }
            _ => return Err("a global and its constant differ in type".into()),
        }
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result<()> {
        self.initialize_globals()?;
        let are_filled = self.globals.unfilled.iter().all(Vec::is_empty);
        require(are_filled, "a global names a constant that is never defined")?;
        require(self.globals.bodiless.is_empty(), "the body of a function is missing")?;
        let format = Triple::parse(&self.module.triple).object_format();
        if !matches!(format, ObjectFormat::MachO | ObjectFormat::Xcoff) {
            for &global in &self.globals.with_own_comdat {
                if self.module.has_name(global) {
                    let comdat = self.module.comdat(self.module.symbol(self.module.name(global)));
                    self.module.global_mut(global).comdat = Some(comdat);
                }
            }
        }
        Ok(())
    }
}
