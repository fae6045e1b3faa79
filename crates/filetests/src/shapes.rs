//! Modules that give passes work in proportion to a size, for the scaling benchmark.

use crate::extremes::{Extreme, lines};

/// The size is about the number of instructions, over ten.
pub const SHAPES: &[Extreme] = &[
    ("functions", |n| {
        let body = chain(4, branch_and_loop);
        HEAD.to_owned() + &lines(n / 10, |i, _| kernel(i, &body))
    }),
    ("one block", |n| {
        let code = lines(n * 2, |i, next| {
            format!(
                "%p{i} = getelementptr i32, ptr %flat, i32 {i}\n%a{i} = load i32, ptr %p{i}\n\
                 %m{i} = mul i32 %v{i}, 4\n%v{next} = add i32 %m{i}, %a{i}\n\
                 store i32 %v{next}, ptr addrspace(5) %slot"
            )
        });
        HEAD.to_owned() + &kernel(0, &format!("b0:\n%v0 = add i32 %id, 0\n{code}"))
    }),
    ("hash", |n| HEAD.to_owned() + &kernel(0, &hash(n / 4))),
    ("branches and loops", |n| HEAD.to_owned() + &kernel(0, &chain(n * 2 / 5, branch_and_loop))),
    // Shorter than the others, since counting its trips is cubic, in LLVM too.
    ("counted loops", |n| HEAD.to_owned() + &kernel(0, &chain(n / 5, counted_loop))),
    ("nest", |n| HEAD.to_owned() + &kernel(0, &nest(n / 20))),
    ("switches", |n| HEAD.to_owned() + &kernel(0, &chain(n, switch))),
    ("calls", |n| {
        let helpers = lines(n / 2, |i, _| {
            format!(
                "@count{i} = internal addrspace(1) global i32 0\n\
                 define internal i32 @f{i}(ptr addrspace(5) %p, i32 %step, i32 %unused) {{\n\
                 %x = load i32, ptr addrspace(5) %p\n%y = mul i32 %x, %step\n\
                 store i32 %y, ptr addrspace(1) @count{i}\nret i32 %y\n}}"
            )
        });
        let calls = lines(n, |i, _| {
            format!(
                "%r{i} = call i32 @f{}(ptr addrspace(5) %slot, i32 3, i32 %id)\n\
                 store i32 %r{i}, ptr addrspace(5) %slot",
                i / 2
            )
        });
        HEAD.to_owned() + &helpers + &kernel(0, &format!("b0:\n{calls}"))
    }),
];

const HEAD: &str = "target triple = \"amdgcn-amd-amdhsa\"\ndeclare void @sink(i32)\n";

fn kernel(number: usize, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k{number}(ptr addrspace(1) %out) {{\nentry:\n\
         %slot = alloca i32, addrspace(5)\n%id = call i32 @llvm.amdgcn.workitem.id.x()\n\
         %flat = addrspacecast ptr addrspace(1) %out to ptr\n\
         store i32 %id, ptr addrspace(5) %slot\nbr label %b0\n{body}\
         %result = load i32, ptr addrspace(5) %slot\nstore i32 %result, ptr %flat\nret void\n}}"
    )
}

/// Rounds of SHA-256 in one block, with each rotation written as two shifts and an `or`.
fn hash(rounds: usize) -> String {
    let start = lines(4, |i, _| format!("%a{i} = add i32 %id, {i}\n%e{i} = mul i32 %id, 4{i}7"));
    let round = |i: usize, _| {
        let [[d, c, b, a, next_a], [h, g, f, e, next_e]] =
            ['a', 'e'].map(|word| [0, 1, 2, 3, 4].map(|age| format!("%{word}{}", i + age)));
        let mix = |x: &str, [first, second, third]: [u32; 3]| {
            let rotate = |n| {
                format!(
                    "{x}.l{n} = lshr i32 {x}, {n}\n{x}.h{n} = shl i32 {x}, {}\n\
                     {x}.r{n} = or i32 {x}.l{n}, {x}.h{n}\n",
                    32 - n
                )
            };
            [first, second, third].map(rotate).concat()
                + &format!(
                    "{x}.x = xor i32 {x}.r{first}, {x}.r{second}\n{x}.s = xor i32 {x}.x, {x}.r{third}\n"
                )
        };
        mix(&a, [2, 13, 22])
            + &mix(&e, [6, 11, 25])
            + &format!(
                "%ef{i} = and i32 {e}, {f}\n%not{i} = xor i32 {e}, -1\n%eg{i} = and i32 %not{i}, {g}\n\
                 %choice{i} = xor i32 %ef{i}, %eg{i}\n%ab{i} = and i32 {a}, {b}\n%ac{i} = and i32 {a}, {c}\n\
                 %bc{i} = and i32 {b}, {c}\n%two{i} = xor i32 %ab{i}, %ac{i}\n%most{i} = xor i32 %two{i}, %bc{i}\n\
                 %t{i} = add i32 {h}, {e}.s\n%u{i} = add i32 %t{i}, %choice{i}\n%v{i} = add i32 %u{i}, {}\n\
                 %w{i} = add i32 {a}.s, %most{i}\n{next_e} = add i32 {d}, %v{i}\n{next_a} = add i32 %v{i}, %w{i}",
                (i as u32).wrapping_mul(0x9e37_79b9)
            )
    };
    let (body, last) = (lines(rounds, round), rounds + 3);
    format!("b0:\n{start}{body}store i32 %a{last}, ptr addrspace(5) %slot\n")
}

fn chain(count: usize, link: fn(usize, usize) -> String) -> String {
    format!("{}b{count}:\n", lines(count, link))
}

/// An `if` whose `else` is a loop with two exits.
fn branch_and_loop(i: usize, next: usize) -> String {
    format!(
        "b{i}:\n%v{i} = load i32, ptr addrspace(5) %slot\n%c{i} = icmp ult i32 %v{i}, {next}\n\
         br i1 %c{i}, label %then{i}, label %loop{i}\n\
         then{i}:\n%t{i} = xor i32 %v{i}, %id\ncall void @sink(i32 %t{i})\n\
         store i32 %t{i}, ptr addrspace(5) %slot\nbr label %join{i}\n\
         loop{i}:\n%k{i} = phi i32 [ 0, %b{i} ], [ %n{i}, %latch{i} ]\n\
         %p{i} = getelementptr i32, ptr %flat, i32 %k{i}\n%x{i} = load i32, ptr %p{i}\n\
         %z{i} = icmp eq i32 %x{i}, 0\nbr i1 %z{i}, label %found{i}, label %latch{i}\n\
         latch{i}:\n%n{i} = add i32 %k{i}, 1\n%m{i} = icmp slt i32 %n{i}, %id\n\
         br i1 %m{i}, label %loop{i}, label %join{i}\n\
         found{i}:\nstore i32 %k{i}, ptr addrspace(5) %slot\nbr label %join{i}\n\
         join{i}:\nbr label %b{next}"
    )
}

/// By turns, a loop of four trips and one whose trips depend on the lane.
fn counted_loop(i: usize, next: usize) -> String {
    let bound = if i.is_multiple_of(2) { "4" } else { "%id" };
    format!(
        "b{i}:\nbr label %loop{i}\n{}{}",
        loop_start(i),
        loop_end(i, bound, &format!("b{next}"))
    )
}

/// Loops that each hold the next.
fn nest(depth: usize) -> String {
    let starts = lines(depth, |i, next| {
        format!("b{i}:\nbr label %loop{i}\n{}br label %b{next}", loop_start(i))
    });
    let ends = lines(depth, |i, next| {
        format!("after{i}:\n{}", loop_end(depth - next, "%id", &format!("after{next}")))
    });
    format!("{starts}b{depth}:\nbr label %after0\n{ends}after{depth}:\n")
}

fn loop_start(i: usize) -> String {
    format!(
        "loop{i}:\n%k{i} = phi i32 [ 0, %b{i} ], [ %n{i}, %latch{i} ]\n\
         %p{i} = getelementptr i32, ptr %flat, i32 %k{i}\n%x{i} = load i32, ptr %p{i}\n\
         %v{i} = load i32, ptr addrspace(5) %slot\n%s{i} = add i32 %v{i}, %x{i}\n\
         store i32 %s{i}, ptr addrspace(5) %slot\n"
    )
}

fn loop_end(i: usize, bound: &str, exit: &str) -> String {
    format!(
        "br label %latch{i}\nlatch{i}:\n%n{i} = add nsw i32 %k{i}, 1\n\
         %m{i} = icmp slt i32 %n{i}, {bound}\nbr i1 %m{i}, label %loop{i}, label %{exit}"
    )
}

fn switch(i: usize, next: usize) -> String {
    let case = |name: &str, value| {
        format!(
            "{name}{i}:\nstore i32 {value}, ptr %flat\ncall void @sink(i32 %v{i})\nbr label %b{next}"
        )
    };
    format!(
        "b{i}:\n%v{i} = load volatile i32, ptr %flat\n\
         switch i32 %v{i}, label %b{next} [ i32 1, label %one{i} i32 5, label %five{i} ]\n{}\n{}",
        case("one", 3),
        case("five", 7)
    )
}
