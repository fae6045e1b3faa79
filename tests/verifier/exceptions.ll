; Landing pads, funclets and unwinding.
; ARGS:
declare void @g()
declare i32 @__CxxFrameHandler3(...)

; CASE: no personality
; EXPECT: 'personality'
define void @f() {
  invoke void @g() to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  unreachable
done:
  ret void
}

; CASE: unwinding to a plain block
; EXPECT: does not start with a pad
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  unreachable
done:
  ret void
}

; CASE: branch to a pad
; EXPECT: only by unwinding
define void @f() personality ptr @__CxxFrameHandler3 {
  br label %pad
pad:
  landingpad i8 cleanup
  ret void
}

; CASE: result of an invoke in its pad
; EXPECT: '%r' is not defined
define void @f() personality ptr @__CxxFrameHandler3 {
  %r = invoke i8 @g() to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  resume i8 %r
done:
  ret void
}

; CASE: two exception types
; EXPECT: same type
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  resume i16 0
done:
  ret void
}

; CASE: catch and cleanup
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  %s = catchswitch within none [label %catch] unwind label %clean
catch:
  %c = catchpad within %s []
  invoke void @g() [ "funclet"(token %c) ] to label %caught unwind label %clean
caught:
  catchret from %c to label %done
clean:
  %p = cleanuppad within none []
  cleanupret from %p unwind to caller
done:
  ret void
}

; CASE: catch that unwinds past its switch
; EXPECT: one place
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  %s = catchswitch within none [label %catch] unwind to caller
catch:
  %c = catchpad within %s []
  invoke void @g() [ "funclet"(token %c) ] to label %done unwind label %clean
clean:
  %p = cleanuppad within none []
  unreachable
done:
  ret void
}

; CASE: siblings that unwind to each other
; EXPECT: in a cycle
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  %a = cleanuppad within none []
  cleanupret from %a unwind label %other
other:
  %b = cleanuppad within none []
  cleanupret from %b unwind label %pad
done:
  ret void
}

; CASE: runtime call without its funclet
; EXPECT: "funclet" bundle
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @g() to label %done unwind label %pad
pad:
  %a = cleanuppad within none []
  call ptr @llvm.objc.retain(ptr null)
  unreachable
done:
  ret void
}
