; Bisection and -opt-disable pass over the passes that are not required.
; ARGS: -passes=function(dce,verify,instsimplify,invalidate<loops>,require<domtree>),cgscc(function-attrs),globaldce -opt-bisect-limit=4
; ARGS: -passes=dce,structurizecfg -opt-bisect-limit=0
; ARGS: -passes=dce,instsimplify -opt-bisect=1,3-4
; ARGS: -passes=dce -opt-bisect-limit=1 -opt-bisect-verbose=false
; ARGS: -passes=dce,instsimplify -opt-disable=dce,instsimplify
; ARGS: -passes=dce,instsimplify -opt-disable=instsimplify -opt-disable-enable-verbosity
; ARGS: -passes=dce -opt-bisect-limit=many
define internal i32 @sum(i32 %n, i1 %c) {
entry:
  br i1 %c, label %outer, label %second
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.end ]
  br label %left
left:
  %j = phi i32 [ 0, %outer ], [ %j.next, %left ]
  %same = add i32 %j, 0
  %j.next = add i32 %same, 1
  %more = icmp slt i32 %j.next, %n
  br i1 %more, label %left, label %0
0:
  br i1 %c, label %0, label %outer.end
outer.end:
  %i.next = add i32 %i, %j.next
  %again = icmp slt i32 %i.next, %n
  br i1 %again, label %outer, label %second
second:
  %total = phi i32 [ 0, %entry ], [ %i.next, %outer.end ], [ %total, %second ]
  br i1 %c, label %second, label %done
done:
  ret i32 %total
}

define i32 @main(i32 %n) {
  %unused = mul i32 %n, 1
  %r = call i32 @sum(i32 %n, i1 true)
  ret i32 %r
}

define i32 @kept(i32 %n) noinline optnone {
  %unused = mul i32 %n, 1
  ret i32 %n
}
