// Each kept copy is reported where it is made, with the read that needs it.
// OPTIONS: report-copies
// CHECK: :[[@LINE+5]]:10: remark: copies 'tensor<8xf32>': tensor.insert updates argument 0, whose old value linalg.add still needs
// CHECK: :[[@LINE+5]]:10: note: the old value is read here
// CHECK: memref.alloc()
// CHECK: memref.copy
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %new = tensor.insert %v into %t[%i] : tensor<8xf32>
  %sum = linalg.add ins(%t, %new : tensor<8xf32>, tensor<8xf32>) outs(%new : tensor<8xf32>) -> tensor<8xf32>
  return %sum : tensor<8xf32>
}
// -----
// The verdicts alone.
// OPTIONS: test-analysis-only
// CHECK: tensor.insert {{.*}} = ["none", "false", "none"]
// CHECK: linalg.add {{.*}} = ["true", "true", "true"]
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %new = tensor.insert %v into %t[%i] : tensor<8xf32>
  %sum = linalg.add ins(%t, %new : tensor<8xf32>, tensor<8xf32>) outs(%new : tensor<8xf32>) -> tensor<8xf32>
  return %sum : tensor<8xf32>
}
// -----
// Without the boundaries an argument is read-only.
// OPTIONS: bufferize-function-boundaries=false
// CHECK: @f(%arg0: tensor<8xf32>
// CHECK: memref.alloc()
// CHECK: memref.copy
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %r = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// Layouts in signatures.
// OPTIONS: function-boundary-type-conversion=identity-layout-map
// CHECK: @f(%arg0: memref<8xf32>,
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %r = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// A function that is not to be analysed.
// OPTIONS: no-analysis-func-filter=f
// CHECK: memref.alloc()
// CHECK: memref.copy
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %r = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// Options that don't go together.
// OPTIONS: copy-before-write test-analysis-only
// FAILS
// CHECK: error: Invalid option: 'copy-before-write' cannot be used with 'test-analysis-only'
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  %r = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// Unknown operations can be refused.
// OPTIONS: allow-unknown-ops=false
// FAILS
// CHECK: error: op was not bufferized
func.func @f(%t: tensor<8xf32>) -> tensor<8xf32> {
  %r = "unseen.op"(%t) : (tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// A loop that must yield its own carry, and can't.
// OPTIONS: allow-return-allocs-from-loops=false
// FAILS
// CHECK: remark: fallback to One-Shot Analysis: scf.for refuses the plan
// CHECK: error: Yield operand #0 is not equivalent
func.func @f(%t: tensor<8xf32>, %v: f32, %n: index) -> tensor<8xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %t) -> tensor<8xf32> {
    %y = tensor.splat %v : tensor<8xf32>
    scf.yield %y : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
// -----
// Only the function with several blocks goes to One-Shot, and its caller is told that it writes in place.
// CHECK: :[[@LINE+2]]:1: remark: fallback to One-Shot Analysis: func.func has several blocks
// CHECK: call @blocks(%arg0
func.func @blocks(%t: tensor<8xf32>, %v: f32, %i: index) -> tensor<8xf32> {
  cf.br ^next
^next:
  %r = tensor.insert %v into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @f(%t: tensor<8xf32>, %v: f32, %i: index) -> (tensor<8xf32>, f32) {
  %r = call @blocks(%t, %v, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  %again = tensor.insert %v into %r[%i] : tensor<8xf32>
  return %again, %v : tensor<8xf32>, f32
}
// -----
// A destination that must be written in place, and may not be.
// FAILS
// CHECK: remark: fallback to One-Shot Analysis: {{.*}} must be in place, but {{.*}} argument 0, which the caller still owns
// CHECK: error: {{.*}} not bufferizable under the given constraints
func.func @f(%t: tensor<8xf32> {bufferization.writable = false}, %u: tensor<8xf32>) -> tensor<8xf32> {
  %r = bufferization.materialize_in_destination %u in %t : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// A loop without analysis copies before each write, and not for its yield.
// OPTIONS: no-analysis-func-filter=f
// CHECK-COUNT-2: {{memref.alloc\(\).*[[:space:]].*memref.copy}}
func.func @f(%t: tensor<8xf32>, %v: f32, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<8xf32> {
    %y = tensor.insert %v into %x[%i] : tensor<8xf32>
    scf.yield %y : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
// -----
// A loop without analysis copies before each write, and not for its yield.
// OPTIONS: copy-before-write
// CHECK-COUNT-2: {{memref.alloc\(\).*[[:space:]].*memref.copy}}
func.func @f(%t: tensor<8xf32>, %v: f32, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<8xf32> {
    %y = tensor.insert %v into %x[%i] : tensor<8xf32>
    scf.yield %y : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
