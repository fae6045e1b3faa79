; The order of visits follows the call graph as passes change it.
; ARGS: -passes=cgscc(function(sroa,instsimplify,simplifycfg),function-attrs) -opt-bisect-limit=-1
; ARGS: -passes=cgscc(devirt<2>(function-attrs,function(sroa))) -opt-bisect-limit=-1 -disable-output
; ARGS: -passes=cgscc(function<no-rerun>(sroa,simplifycfg),function(require<should-not-run-function-passes>)),cgscc(function<no-rerun>(dce)) -opt-bisect-limit=-1 -disable-output

; CASE: a component falls apart
define void @a() {
  call void @b()
  ret void
}
define void @b() {
  call void @c()
  call void @d()
  ret void
}
define void @c() {
  br i1 false, label %never, label %done
never:
  call void @a()
  br label %done
done:
  ret void
}
define void @d() {
  call void @b()
  br i1 false, label %never, label %done
never:
  call void @c()
  br label %done
done:
  ret void
}

; CASE: references become calls, and components merge
define void @a() {
  %slot = alloca ptr
  store ptr @b, ptr %slot
  %target = load ptr, ptr %slot
  call void %target()
  ret void
}
define void @b() {
  call void @c()
  ret void
}
define void @c() {
  call void @a()
  ret void
}

; CASE: a new callee moves ahead of its caller
@escape = global ptr null
define void @a() {
  store ptr @b, ptr @escape
  ret void
}
define void @b() {
  %slot = alloca ptr
  store ptr @c, ptr %slot
  %target = load ptr, ptr %slot
  call void %target()
  ret void
}
define void @c() {
  %slot = alloca ptr
  store ptr @a, ptr %slot
  %target = load ptr, ptr %slot
  call void %target()
  ret void
}
define internal void @unreached() {
  ret void
}
