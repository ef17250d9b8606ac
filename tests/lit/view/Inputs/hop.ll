declare i32 @next(i32)
define i32 @hop(i32 %a) {
  %r = musttail call i32 @next(i32 %a)
  ret i32 %r
}
