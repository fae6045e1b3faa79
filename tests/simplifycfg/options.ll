; ARGS: -passes=simplifycfg -simplifycfg-require-and-preserve-domtree=1
; ARGS: -passes=simplifycfg -hoist-common-insts -sink-common-insts -bonus-inst-threshold=2
; ARGS: -passes=simplifycfg<hoist-common-insts;sink-common-insts> -simplifycfg-hoist-common=0 -simplifycfg-sink-common=0
; ARGS: -passes=simplifycfg -phi-node-folding-threshold=0 -two-entry-phi-node-folding-threshold=0 -speculate-one-expensive-inst=0
; ARGS: -passes=simplifycfg -simplifycfg-branch-fold-threshold=0 -bonus-inst-threshold=2 -simplifycfg-hoist-cond-stores=0 -simplifycfg-merge-cond-stores=0
; ARGS: -passes=simplifycfg -simplifycfg-merge-cond-stores-aggressively -simplifycfg-max-small-block-size=0
define i32 @speculated(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  %y = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %y, %side ], [ 0, %entry ]
  ret i32 %r
}

define void @common(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0)
  store volatile i32 0, ptr null
  call void @use(i32 1)
  br label %join
b:
  call void @use(i32 0)
  fence acquire
  call void @use(i32 2)
  br label %join
join:
  ret void
}

define void @bonus(i1 %c, i32 %x) {
  br i1 %c, label %test, label %out
test:
  %y = add i32 %x, 1
  %z = mul i32 %y, %x
  %d = icmp eq i32 %z, 0
  br i1 %d, label %in, label %out
in:
  call void @use(i32 0)
  br label %out
out:
  ret void
}

define void @overwritten(i1 %c, ptr %p) {
  store i32 0, ptr %p
  br i1 %c, label %side, label %join
side:
  store i32 1, ptr %p
  br label %join
join:
  ret void
}

define void @two_stores(i1 %c, i1 %d, ptr %p, i64 %x) {
  br i1 %c, label %first, label %middle
first:
  %low = trunc i64 %x to i32
  store i32 %low, ptr %p
  br label %middle
middle:
  br i1 %d, label %second, label %join
second:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

define void @threaded(i1 %c) {
  br i1 %c, label %a, label %middle
a:
  call void @use(i32 0)
  br label %middle
middle:
  call void @use(i32 1)
  br i1 %c, label %b, label %join
b:
  call void @use(i32 2)
  br label %join
join:
  ret void
}

declare void @use(i32)
