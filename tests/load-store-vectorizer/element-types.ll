; One address is at 4 * %n bytes and the other at %n, but both get the same load.
; ARGS: -passes=load-store-vectorizer -mtriple=amdgcn-amd-amdhsa
; EXPECT: their elements differ in size
define i8 @f(ptr addrspace(1) %p, i32 %x) {
  %n = and i32 %x, 3
  %i = zext i32 %n to i64
  %word = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %a = load i8, ptr addrspace(1) %word
  %j = zext i32 %n to i64
  %byte = getelementptr i8, ptr addrspace(1) %p, i64 %j
  %b = load i8, ptr addrspace(1) %byte
  %difference = sub i8 %a, %b
  ret i8 %difference
}
