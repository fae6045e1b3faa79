//! `nvptx-lower-aggr-copies`: turns long copies and fills into loops, as PTX has no `memcpy` to call.

use wavepass_ir::{Access, Function, Inst, Intrinsic, Module, Op, Triple, Type};
use wavepass_pipeline::{Context, Host, Message, PassEntry, PassResult, Preserved};

use crate::transfer_loops::{End, Transfer};

pub const PASS: PassEntry =
    PassEntry::function("nvptx-lower-aggr-copies", "NVPTXLowerAggrCopies", run)
        .describe("Turns long copies, moves and fills into loops")
        .subset("AMDGPU modules");

/// The back end unrolls what is shorter.
const MIN_BYTES: u64 = 128;

fn run(cx: &mut Context, function: Function) -> PassResult {
    let (version, m) = (cx.module[function].version(), &mut *cx.module);
    if Triple::parse(&m.triple).is_amdgcn() {
        return Err(Message::new("nvptx-lower-aggr-copies is not for AMDGPU modules"));
    }
    let insts: Vec<Inst> = m.function_insts(function).collect();
    for &inst in &insts {
        if !m.is_erased(inst) {
            expand_stored_load(m, inst, cx.host);
        }
    }
    for inst in insts {
        if !m.is_erased(inst) {
            expand_call(m, inst, cx.host);
        }
    }
    Ok(Preserved::none().if_changed(m[function].version() != version))
}

fn expand_stored_load(m: &mut Module, load: Inst, host: &mut dyn Host) -> Option<()> {
    let store = m.user(m.sole_use(load)?).as_inst()?;
    let (Op::Load(read), Op::Store(write)) = (m[load].op, m[store].op) else { return None };
    let bytes = m.store_size(m.ty(load));
    (bytes >= MIN_BYTES && m.operand(store, 0) == load).then_some(())?;
    let between = std::iter::successors(m.next_inst(load), |&it| m.next_inst(it));
    if between
        .take_while(|&it| it != store)
        .any(|it| m.may_write_memory(it) || m[it].op.is_terminator())
    {
        let text = "nvptx-lower-aggr-copies may miscompile this, as LLVM 22 does: \
                    it reads the memory only at the store, whatever is written until then";
        host.warn(Message::new(text).at(m.origin(load)));
    }
    let [target, source] =
        [(m.operand(store, 1), write), (m.operand(load, 0), read)].map(|(value, old)| End {
            value,
            access: Access { volatile: old.volatile, ..Access::simple(old.align) },
        });
    Transfer { place: store, target, source, length: m.const_u64(Type::I32, bytes) }
        .copy(m, Type::I8);
    m.erase_inst(store);
    m.erase_inst(load);
    Some(())
}

fn expand_call(m: &mut Module, call: Inst, host: &mut dyn Host) {
    use Intrinsic as I;
    let expand: fn(Transfer, &mut Module) = match m.called_intrinsic(call) {
        Some(I::MEMCPY | I::MEMCPY_INLINE) => |it, m| it.copy(m, Type::I8),
        Some(I::MEMSET | I::MEMSET_INLINE) => Transfer::fill,
        Some(I::MEMMOVE) => Transfer::move_bytes,
        _ => return,
    };
    let transfer = Transfer::of_call(m, call);
    if m.as_u64(transfer.length).is_some_and(|it| it < MIN_BYTES) {
        return;
    }
    let is_comparable = m.ty(transfer.source.value) == m.ty(transfer.target.value);
    if m.called_intrinsic(call) != Some(I::MEMMOVE) || is_comparable {
        expand(transfer, m);
    } else {
        let text = "nvptx-lower-aggr-copies miscompiles this, as LLVM 22 does: \
                    it drops a memmove between two address spaces";
        host.warn(Message::new(text).at(m.origin(call)));
    }
    m.erase_inst(call);
}
