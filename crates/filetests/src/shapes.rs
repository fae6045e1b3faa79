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
    ("branches and loops", |n| HEAD.to_owned() + &kernel(0, &chain(n * 2 / 5, branch_and_loop))),
    ("switches", |n| HEAD.to_owned() + &kernel(0, &chain(n, switch))),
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
