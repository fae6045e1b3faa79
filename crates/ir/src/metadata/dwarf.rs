//! The names that debug info gives to numbers: DWARF's, and a few of LLVM's own.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub const TAG_STRING_TYPE: u64 = 0x12;
pub const TAG_BASE_TYPE: u64 = 0x24;
pub const TAG_TEMPLATE_VALUE_PARAMETER: u64 = 0x30;
pub const MACINFO_START_FILE: u64 = 3;

pub const FLAG_FWD_DECL: u64 = 1 << 2;
pub const FLAG_ARTIFICIAL: u64 = 1 << 6;
pub const SP_FLAG_VIRTUALITY: u64 = 0b11;
pub const SP_FLAG_LOCAL_TO_UNIT: u64 = 1 << 2;
pub const SP_FLAG_DEFINITION: u64 = 1 << 3;
pub const SP_FLAG_OPTIMIZED: u64 = 1 << 4;

/// A family of names, such as `DW_TAG_*`. Kept as text, which is small, and indexed on first use.
pub struct Vocabulary {
    pub prefix: &'static str,
    /// The largest number that may be written in place of a name.
    pub max: u64,
    /// `name=number` pairs, the numbers in hexadecimal.
    pairs: &'static str,
    index: OnceLock<Index>,
}

struct Index {
    numbers: FxHashMap<&'static str, u64>,
    names: FxHashMap<u64, &'static str>,
}

impl Vocabulary {
    const fn new(prefix: &'static str, max: u64, pairs: &'static str) -> Self {
        Vocabulary { prefix, max, pairs, index: OnceLock::new() }
    }

    /// Each name, without the prefix, and its number.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        self.pairs.split(' ').filter_map(|pair| {
            let (name, number) = pair.split_once('=')?;
            Some((name, u64::from_str_radix(number, 16).ok()?))
        })
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index {
            numbers: self.entries().collect(),
            names: self.entries().map(|(name, number)| (number, name)).collect(),
        })
    }

    /// The number of a whole name, prefix and all.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.index().numbers.get(name.strip_prefix(self.prefix)?).copied()
    }

    /// The name of a number, without the prefix.
    pub fn name(&self, number: u64) -> Option<&'static str> {
        self.index().names.get(&number).copied()
    }
}

#[rustfmt::skip]
pub static TAGS: Vocabulary = Vocabulary::new("DW_TAG_", 0xffff, "\
    null=0 array_type=1 class_type=2 entry_point=3 enumeration_type=4 formal_parameter=5 \
    imported_declaration=8 label=a lexical_block=b member=d pointer_type=f reference_type=10 \
    compile_unit=11 string_type=12 structure_type=13 subroutine_type=15 typedef=16 \
    union_type=17 unspecified_parameters=18 variant=19 common_block=1a common_inclusion=1b \
    inheritance=1c inlined_subroutine=1d module=1e ptr_to_member_type=1f set_type=20 \
    subrange_type=21 with_stmt=22 access_declaration=23 base_type=24 catch_block=25 \
    const_type=26 constant=27 enumerator=28 file_type=29 friend=2a namelist=2b \
    namelist_item=2c packed_type=2d subprogram=2e template_type_parameter=2f \
    template_value_parameter=30 thrown_type=31 try_block=32 variant_part=33 variable=34 \
    volatile_type=35 dwarf_procedure=36 restrict_type=37 interface_type=38 namespace=39 \
    imported_module=3a unspecified_type=3b partial_unit=3c imported_unit=3d condition=3f \
    shared_type=40 type_unit=41 rvalue_reference_type=42 template_alias=43 coarray_type=44 \
    generic_subrange=45 dynamic_type=46 atomic_type=47 call_site=48 call_site_parameter=49 \
    skeleton_unit=4a immutable_type=4b MIPS_loop=4081 format_label=4101 \
    function_template=4102 class_template=4103 GNU_BINCL=4104 GNU_EINCL=4105 \
    GNU_template_template_param=4106 GNU_template_parameter_pack=4107 \
    GNU_formal_parameter_pack=4108 GNU_call_site=4109 GNU_call_site_parameter=410a \
    APPLE_property=4200 SUN_function_template=4201 SUN_class_template=4202 \
    SUN_struct_template=4203 SUN_union_template=4204 SUN_indirect_inheritance=4205 \
    SUN_codeflags=4206 SUN_memop_info=4207 SUN_omp_child_func=4208 SUN_rtti_descriptor=4209 \
    SUN_dtor_info=420a SUN_dtor=420b SUN_f90_interface=420c SUN_fortran_vax_structure=420d \
    SUN_hi=42ff LLVM_ptrauth_type=4300 ALTIUM_circ_type=5101 ALTIUM_mwa_circ_type=5102 \
    ALTIUM_rev_carry_type=5103 ALTIUM_rom=5111 LLVM_annotation=6000 GHS_namespace=8004 \
    GHS_using_namespace=8005 GHS_using_declaration=8006 GHS_template_templ_param=8007 \
    UPC_shared_type=8765 UPC_strict_type=8766 UPC_relaxed=8767 PGI_kanji_type=a000 \
    PGI_interface_block=a020 BORLAND_property=b000 BORLAND_Delphi_string=b001 \
    BORLAND_Delphi_dynamic_array=b002 BORLAND_Delphi_set=b003 BORLAND_Delphi_variant=b004");

#[rustfmt::skip]
pub static ENCODINGS: Vocabulary = Vocabulary::new("DW_ATE_", 0xff, "\
    address=1 boolean=2 complex_float=3 float=4 signed=5 signed_char=6 unsigned=7 \
    unsigned_char=8 imaginary_float=9 packed_decimal=a numeric_string=b edited=c \
    signed_fixed=d unsigned_fixed=e decimal_float=f UTF=10 UCS=11 ASCII=12 \
    HP_complex_float=81 HP_float128=82 HP_complex_float128=83 HP_floathpintel=84 \
    HP_imaginary_float90=85 HP_imaginary_float128=86");

#[rustfmt::skip]
pub static LANGUAGES: Vocabulary = Vocabulary::new("DW_LANG_", 0xffff, "\
    C89=1 C=2 Ada83=3 C_plus_plus=4 Cobol74=5 Cobol85=6 Fortran77=7 Fortran90=8 Pascal83=9 \
    Modula2=a Java=b C99=c Ada95=d Fortran95=e PLI=f ObjC=10 ObjC_plus_plus=11 UPC=12 D=13 \
    Python=14 OpenCL=15 Go=16 Modula3=17 Haskell=18 C_plus_plus_03=19 C_plus_plus_11=1a \
    OCaml=1b Rust=1c C11=1d Swift=1e Julia=1f Dylan=20 C_plus_plus_14=21 Fortran03=22 \
    Fortran08=23 RenderScript=24 BLISS=25 Kotlin=26 Zig=27 Crystal=28 C_plus_plus_17=2a \
    C_plus_plus_20=2b C17=2c Fortran18=2d Ada2005=2e Ada2012=2f HIP=30 Assembly=31 \
    C_sharp=32 Mojo=33 GLSL=34 GLSL_ES=35 HLSL=36 OpenCL_CPP=37 CPP_for_OpenCL=38 SYCL=39 \
    Metal=3d Ruby=40 Move=41 Hylo=42 Mips_Assembler=8001 GOOGLE_RenderScript=8e57 \
    BORLAND_Delphi=b000");

#[rustfmt::skip]
pub static LANGUAGE_NAMES: Vocabulary = Vocabulary::new("DW_LNAME_", 0xffffffff, "\
    Ada=1 BLISS=2 C=3 C_plus_plus=4 Cobol=5 Crystal=6 D=7 Dylan=8 Fortran=9 Go=a Haskell=b \
    Java=c Julia=d Kotlin=e Modula2=f Modula3=10 ObjC=11 ObjC_plus_plus=12 OCaml=13 \
    OpenCL_C=14 Pascal=15 PLI=16 Python=17 RenderScript=18 Rust=19 Swift=1a UPC=1b Zig=1c \
    Assembly=1d C_sharp=1e Mojo=1f GLSL=20 GLSL_ES=21 HLSL=22 OpenCL_CPP=23 \
    CPP_for_OpenCL=24 SYCL=25 Ruby=26 Move=27 Hylo=28 Metal=2c");

#[rustfmt::skip]
pub static CONVENTIONS: Vocabulary = Vocabulary::new("DW_CC_", 0xff, "\
    normal=1 program=2 nocall=3 pass_by_reference=4 pass_by_value=5 GNU_renesas_sh=40 \
    GNU_borland_fastcall_i386=41 BORLAND_safecall=b0 BORLAND_stdcall=b1 BORLAND_pascal=b2 \
    BORLAND_msfastcall=b3 BORLAND_msreturn=b4 BORLAND_thiscall=b5 BORLAND_fastcall=b6 \
    LLVM_vectorcall=c0 LLVM_Win64=c1 LLVM_X86_64SysV=c2 LLVM_AAPCS=c3 LLVM_AAPCS_VFP=c4 \
    LLVM_IntelOclBicc=c5 LLVM_SpirFunction=c6 LLVM_DeviceKernel=c7 LLVM_Swift=c8 \
    LLVM_PreserveMost=c9 LLVM_PreserveAll=ca LLVM_X86RegCall=cb LLVM_M68kRTD=cc \
    LLVM_PreserveNone=cd LLVM_RISCVVectorCall=ce LLVM_SwiftTail=cf LLVM_RISCVVLSCall=d0 \
    GDB_IBM_OpenCL=ff");

#[rustfmt::skip]
pub static VIRTUALITIES: Vocabulary = Vocabulary::new("DW_VIRTUALITY_", 0x2, "\
    none=0 virtual=1 pure_virtual=2");

#[rustfmt::skip]
pub static ENUM_KINDS: Vocabulary = Vocabulary::new("DW_APPLE_ENUM_KIND_", 0x1, "\
    Closed=0 Open=1");

#[rustfmt::skip]
pub static OPERATIONS: Vocabulary = Vocabulary::new("DW_OP_", 0xffff, "\
    addr=3 deref=6 const1u=8 const1s=9 const2u=a const2s=b const4u=c const4s=d const8u=e \
    const8s=f constu=10 consts=11 dup=12 drop=13 over=14 pick=15 swap=16 rot=17 xderef=18 \
    abs=19 and=1a div=1b minus=1c mod=1d mul=1e neg=1f not=20 or=21 plus=22 plus_uconst=23 \
    shl=24 shr=25 shra=26 xor=27 bra=28 eq=29 ge=2a gt=2b le=2c lt=2d ne=2e skip=2f lit0=30 \
    lit1=31 lit2=32 lit3=33 lit4=34 lit5=35 lit6=36 lit7=37 lit8=38 lit9=39 lit10=3a \
    lit11=3b lit12=3c lit13=3d lit14=3e lit15=3f lit16=40 lit17=41 lit18=42 lit19=43 \
    lit20=44 lit21=45 lit22=46 lit23=47 lit24=48 lit25=49 lit26=4a lit27=4b lit28=4c \
    lit29=4d lit30=4e lit31=4f reg0=50 reg1=51 reg2=52 reg3=53 reg4=54 reg5=55 reg6=56 \
    reg7=57 reg8=58 reg9=59 reg10=5a reg11=5b reg12=5c reg13=5d reg14=5e reg15=5f reg16=60 \
    reg17=61 reg18=62 reg19=63 reg20=64 reg21=65 reg22=66 reg23=67 reg24=68 reg25=69 \
    reg26=6a reg27=6b reg28=6c reg29=6d reg30=6e reg31=6f breg0=70 breg1=71 breg2=72 \
    breg3=73 breg4=74 breg5=75 breg6=76 breg7=77 breg8=78 breg9=79 breg10=7a breg11=7b \
    breg12=7c breg13=7d breg14=7e breg15=7f breg16=80 breg17=81 breg18=82 breg19=83 \
    breg20=84 breg21=85 breg22=86 breg23=87 breg24=88 breg25=89 breg26=8a breg27=8b \
    breg28=8c breg29=8d breg30=8e breg31=8f regx=90 fbreg=91 bregx=92 piece=93 deref_size=94 \
    xderef_size=95 nop=96 push_object_address=97 call2=98 call4=99 call_ref=9a \
    form_tls_address=9b call_frame_cfa=9c bit_piece=9d implicit_value=9e stack_value=9f \
    implicit_pointer=a0 addrx=a1 constx=a2 entry_value=a3 const_type=a4 regval_type=a5 \
    deref_type=a6 xderef_type=a7 convert=a8 reinterpret=a9 GNU_push_tls_address=e0 \
    HP_is_value=e1 HP_fltconst4=e2 HP_fltconst8=e3 HP_mod_range=e4 HP_unmod_range=e5 \
    HP_tls=e6 INTEL_bit_piece=e8 WASM_location=ed WASM_location_int=ee APPLE_uninit=f0 \
    GNU_implicit_pointer=f2 GNU_entry_value=f3 PGI_omp_thread_num=f8 GNU_addr_index=fb \
    GNU_const_index=fc LLVM_user=e9 LLVM_fragment=1000 LLVM_convert=1001 \
    LLVM_tag_offset=1002 LLVM_entry_value=1003 LLVM_implicit_pointer=1004 LLVM_arg=1005 \
    LLVM_extract_bits_sext=1006 LLVM_extract_bits_zext=1007");

#[rustfmt::skip]
pub static MACRO_KINDS: Vocabulary = Vocabulary::new("DW_MACINFO_", 0xff, "\
    define=1 undef=2 start_file=3 end_file=4 vendor_ext=ff");

#[rustfmt::skip]
pub static CHECKSUM_KINDS: Vocabulary = Vocabulary::new("CSK_", 0x3, "\
    MD5=1 SHA1=2 SHA256=3");

#[rustfmt::skip]
pub static EMISSION_KINDS: Vocabulary = Vocabulary::new("", 0x3, "\
    NoDebug=0 FullDebug=1 LineTablesOnly=2 DebugDirectivesOnly=3");

#[rustfmt::skip]
pub static NAME_TABLE_KINDS: Vocabulary = Vocabulary::new("", 0x3, "\
    Default=0 GNU=1 None=2 Apple=3");

#[rustfmt::skip]
pub static FIXED_POINT_KINDS: Vocabulary = Vocabulary::new("", 0x2, "\
    Binary=0 Decimal=1 Rational=2");

#[rustfmt::skip]
pub static DI_FLAGS: Vocabulary = Vocabulary::new("DIFlag", 0xffffffff, "\
    Zero=0 Private=1 Protected=2 Public=3 FwdDecl=4 AppleBlock=8 ReservedBit4=10 Virtual=20 \
    Artificial=40 Explicit=80 Prototyped=100 ObjcClassComplete=200 ObjectPointer=400 \
    Vector=800 StaticMember=1000 LValueReference=2000 RValueReference=4000 \
    ExportSymbols=8000 SingleInheritance=10000 MultipleInheritance=20000 \
    VirtualInheritance=30000 IntroducedVirtual=40000 BitField=80000 NoReturn=100000 \
    TypePassByValue=400000 TypePassByReference=800000 EnumClass=1000000 Thunk=2000000 \
    NonTrivial=4000000 BigEndian=8000000 LittleEndian=10000000 AllCallsDescribed=20000000 \
    NameIsSimplified=40000000 IndirectVirtualBase=24");

#[rustfmt::skip]
pub static SUBPROGRAM_FLAGS: Vocabulary = Vocabulary::new("DISPFlag", 0xffffffff, "\
    Zero=0 Virtual=1 PureVirtual=2 LocalToUnit=4 Definition=8 Optimized=10 Pure=20 \
    Elemental=40 Recursive=80 MainSubprogram=100 Deleted=200 ObjCDirect=800");
