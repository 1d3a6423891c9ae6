// t[o+n : o+2n] += t[o : o+n], with o and n known only at run time.
// CHECK-LABEL: @disjoint_dynamic
func.func @disjoint_dynamic(%t: tensor<?xf32>, %o: index, %n: index) -> tensor<?xf32> {
  %p = arith.addi %o, %n : index
  %a = tensor.extract_slice %t[%o] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %b = tensor.extract_slice %t[%p] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %c = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.insert_slice %c into %t[%p] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
// -----
// The low half is written, and the old high half is read afterwards.
// CHECK-LABEL: @disjoint_static
// CHECK: memref.copy {{.*}} : memref<512xf32
func.func @disjoint_static(%t: tensor<1024xf32>, %s: tensor<512xf32>, %acc: tensor<f32>) -> (tensor<1024xf32>, tensor<f32>) {
  %new = tensor.insert_slice %s into %t[0] [512] [1] : tensor<512xf32> into tensor<1024xf32>
  %hi = tensor.extract_slice %t[512] [512] [1] : tensor<1024xf32> to tensor<512xf32>
  %sum = linalg.dot ins(%hi, %hi : tensor<512xf32>, tensor<512xf32>) outs(%acc : tensor<f32>) -> tensor<f32>
  return %new, %sum : tensor<1024xf32>, tensor<f32>
}
// -----
// The one tile is the whole tensor, so canonicalization has removed its extract_slice.
// CHECK-LABEL: @forall_whole_tile
func.func @forall_whole_tile(%t: tensor<64xf32>, %m: tensor<64x64xf32>, %x: tensor<64xf32>) -> tensor<64xf32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<64xf32> {
    %y = linalg.matvec ins(%m, %x : tensor<64x64xf32>, tensor<64xf32>) outs(%o : tensor<64xf32>) -> tensor<64xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %o[0] [64] [1] : tensor<64xf32> into tensor<64xf32>
    }
  } {mapping = [#gpu.thread<x>]}
  return %r : tensor<64xf32>
}
// -----
// A decode loop: store row i, then read rows 0..i of the new cache.
// CHECK-LABEL: @kv_cache
// CHECK: scf.for
// CHECK: memref.copy {{.*}} : memref<64xf32
func.func @kv_cache(%cache: tensor<512x64xf32>, %q0: tensor<64xf32>, %s0: tensor<512xf32>, %n: index) -> (tensor<512x64xf32>, tensor<512xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%k = %cache, %s = %s0) -> (tensor<512x64xf32>, tensor<512xf32>) {
    %k1 = tensor.insert_slice %q0 into %k[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<512x64xf32>
    %len = arith.addi %i, %c1 : index
    %past = tensor.extract_slice %k1[0, 0] [%len, 64] [1, 1] : tensor<512x64xf32> to tensor<?x64xf32>
    %out = tensor.extract_slice %s[0] [%len] [1] : tensor<512xf32> to tensor<?xf32>
    %score = linalg.matvec ins(%past, %q0 : tensor<?x64xf32>, tensor<64xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
    %s1 = tensor.insert_slice %score into %s[0] [%len] [1] : tensor<?xf32> into tensor<512xf32>
    scf.yield %k1, %s1 : tensor<512x64xf32>, tensor<512xf32>
  }
  return %r#0, %r#1 : tensor<512x64xf32>, tensor<512xf32>
}
// -----
// A decode loop: store row i, then read rows 0..i-1 of the old cache.
// CHECK-LABEL: @kv_cache_old_prefix
// CHECK: scf.for
// CHECK: memref.copy {{.*}} : memref<64xf32
func.func @kv_cache_old_prefix(%cache: tensor<512x64xf32>, %q0: tensor<64xf32>, %s0: tensor<512xf32>, %n: index) -> (tensor<512x64xf32>, tensor<512xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%k = %cache, %s = %s0) -> (tensor<512x64xf32>, tensor<512xf32>) {
    %k1 = tensor.insert_slice %q0 into %k[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<512x64xf32>
    %past = tensor.extract_slice %k[0, 0] [%i, 64] [1, 1] : tensor<512x64xf32> to tensor<?x64xf32>
    %out = tensor.extract_slice %s[0] [%i] [1] : tensor<512xf32> to tensor<?xf32>
    %score = linalg.matvec ins(%past, %q0 : tensor<?x64xf32>, tensor<64xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
    %s1 = tensor.insert_slice %score into %s[0] [%i] [1] : tensor<?xf32> into tensor<512xf32>
    scf.yield %k1, %s1 : tensor<512x64xf32>, tensor<512xf32>
  }
  return %r#0, %r#1 : tensor<512x64xf32>, tensor<512xf32>
}
// -----
// The only later use of %t overwrites it, and reads nothing.
// CHECK-LABEL: @later_overwrite
func.func @later_overwrite(%t: tensor<1024xf32>, %v: f32, %i: index, %j: index) -> tensor<1024xf32> {
  %a = tensor.insert %v into %t[%i] : tensor<1024xf32>
  %x = tensor.extract %a[%j] : tensor<1024xf32>
  %b = linalg.fill ins(%x : f32) outs(%t : tensor<1024xf32>) -> tensor<1024xf32>
  return %b : tensor<1024xf32>
}
// -----
// The carry is read, and then overwritten whole.
// CHECK-LABEL: @loop_fill
func.func @loop_fill(%t: tensor<1024xf32>, %n: index) -> tensor<1024xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<1024xf32> {
    %v = tensor.extract %x[%i] : tensor<1024xf32>
    %w = arith.addf %v, %v : f32
    %y = linalg.fill ins(%w : f32) outs(%x : tensor<1024xf32>) -> tensor<1024xf32>
    scf.yield %y : tensor<1024xf32>
  }
  return %r : tensor<1024xf32>
}
// -----
// Double buffering: each trip writes one carry from the other, and swaps them.
// CHECK-LABEL: @loop_swap
// CHECK: iter_args(%[[A:.*]] = %arg0, %[[B:.*]] = %arg1)
// CHECK: scf.yield %[[B]], %[[A]]
func.func @loop_swap(%a0: tensor<256xf32>, %b0: tensor<256xf32>, %m: tensor<256x256xf32>, %n: index) -> tensor<256xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %a0, %b = %b0) -> (tensor<256xf32>, tensor<256xf32>) {
    %next = linalg.matvec ins(%m, %a : tensor<256x256xf32>, tensor<256xf32>) outs(%b : tensor<256xf32>) -> tensor<256xf32>
    scf.yield %next, %a : tensor<256xf32>, tensor<256xf32>
  }
  return %r#0 : tensor<256xf32>
}
// -----
// The old value is read after the write; moving the read up would save the copy.
// CHECK-LABEL: @reader_after_writer
// CHECK: memref.load
// CHECK: memref.store
func.func @reader_after_writer(%t: tensor<1024xf32>, %v: f32, %i: index, %j: index) -> (tensor<1024xf32>, f32) {
  %new = tensor.insert %v into %t[%i] : tensor<1024xf32>
  %old = tensor.extract %t[%j] : tensor<1024xf32>
  return %new, %old : tensor<1024xf32>, f32
}
// -----
// An evicted row is returned beside the updated cache. Copying the row is enough.
// CHECK-LABEL: @saved_row
// CHECK: memref.alloc() {{.*}} memref<64xf32
// CHECK: memref.copy {{.*}} : memref<64xf32
// CHECK: memref.copy {{.*}} : memref<64xf32
func.func @saved_row(%cache: tensor<512x64xf32>, %new: tensor<64xf32>, %i: index) -> (tensor<512x64xf32>, tensor<64xf32>) {
  %old = tensor.extract_slice %cache[%i, 0] [1, 64] [1, 1] : tensor<512x64xf32> to tensor<64xf32>
  %r = tensor.insert_slice %new into %cache[%i, 0] [1, 64] [1, 1] : tensor<64xf32> into tensor<512x64xf32>
  return %r, %old : tensor<512x64xf32>, tensor<64xf32>
}
// -----
// After CSE one tensor.empty is the scratch of several fills, whose lives don't overlap.
// CHECK-LABEL: @shared_empty
// CHECK: memref.alloc() {{.*}} memref<64xf32
// CHECK: scf.for
func.func @shared_empty(%m: tensor<64x64xf32>, %x: tensor<64xf32>, %acc: tensor<f32>, %n: index) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<64xf32>
  %f1 = linalg.fill ins(%z : f32) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %y1 = linalg.matvec ins(%m, %x : tensor<64x64xf32>, tensor<64xf32>) outs(%f1 : tensor<64xf32>) -> tensor<64xf32>
  %s1 = linalg.dot ins(%y1, %x : tensor<64xf32>, tensor<64xf32>) outs(%acc : tensor<f32>) -> tensor<f32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %s1) -> tensor<f32> {
    %f2 = linalg.fill ins(%z : f32) outs(%e : tensor<64xf32>) -> tensor<64xf32>
    %y2 = linalg.matvec ins(%m, %x : tensor<64x64xf32>, tensor<64xf32>) outs(%f2 : tensor<64xf32>) -> tensor<64xf32>
    %s2 = linalg.dot ins(%y2, %y2 : tensor<64xf32>, tensor<64xf32>) outs(%s : tensor<f32>) -> tensor<f32>
    scf.yield %s2 : tensor<f32>
  }
  return %r : tensor<f32>
}
// -----
// What tiling makes: nested loops, and a partial last tile.
// CHECK-LABEL: @tiled_matmul
#rest = affine_map<(d0)[s0] -> (32, s0 - d0)>
func.func @tiled_matmul(%A: tensor<?x64xf32>, %B: tensor<64x?xf32>, %C: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %M = tensor.dim %C, %c0 : tensor<?x?xf32>
  %N = tensor.dim %C, %c1 : tensor<?x?xf32>
  %r = scf.for %i = %c0 to %M step %c32 iter_args(%x = %C) -> tensor<?x?xf32> {
    %q = scf.for %j = %c0 to %N step %c32 iter_args(%y = %x) -> tensor<?x?xf32> {
      %m = affine.min #rest(%i)[%M]
      %n = affine.min #rest(%j)[%N]
      %a = tensor.extract_slice %A[%i, 0] [%m, 64] [1, 1] : tensor<?x64xf32> to tensor<?x64xf32>
      %b = tensor.extract_slice %B[0, %j] [64, %n] [1, 1] : tensor<64x?xf32> to tensor<64x?xf32>
      %c = tensor.extract_slice %y[%i, %j] [%m, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
      %d = linalg.matmul ins(%a, %b : tensor<?x64xf32>, tensor<64x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
      %z = tensor.insert_slice %d into %y[%i, %j] [%m, %n] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
      scf.yield %z : tensor<?x?xf32>
    }
    scf.yield %q : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}
// -----
// Both halves are taken first, updated, and then put back.
// CHECK-LABEL: @two_halves
func.func @two_halves(%t: tensor<64x128xf32>, %x: tensor<64x64xf32>) -> tensor<64x128xf32> {
  %a = tensor.extract_slice %t[0, 0] [64, 64] [1, 1] : tensor<64x128xf32> to tensor<64x64xf32>
  %b = tensor.extract_slice %t[0, 64] [64, 64] [1, 1] : tensor<64x128xf32> to tensor<64x64xf32>
  %a1 = linalg.matmul ins(%x, %x : tensor<64x64xf32>, tensor<64x64xf32>) outs(%a : tensor<64x64xf32>) -> tensor<64x64xf32>
  %b1 = linalg.matmul ins(%x, %x : tensor<64x64xf32>, tensor<64x64xf32>) outs(%b : tensor<64x64xf32>) -> tensor<64x64xf32>
  %t1 = tensor.insert_slice %a1 into %t[0, 0] [64, 64] [1, 1] : tensor<64x64xf32> into tensor<64x128xf32>
  %t2 = tensor.insert_slice %b1 into %t1[0, 64] [64, 64] [1, 1] : tensor<64x64xf32> into tensor<64x128xf32>
  return %t2 : tensor<64x128xf32>
}
// -----
// scf.while, scf.if and func.call around one update. No copy is needed.
// CHECK-LABEL: @while_if_call
func.func private @put(%t: tensor<256xf32>, %v: f32, %i: index) -> tensor<256xf32> {
  %r = tensor.insert %v into %t[%i] : tensor<256xf32>
  return %r : tensor<256xf32>
}
func.func @while_if_call(%t: tensor<256xf32>, %n: index, %v: f32) -> tensor<256xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%x = %t, %i = %c0) : (tensor<256xf32>, index) -> (tensor<256xf32>, index) {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %x, %i : tensor<256xf32>, index
  } do {
  ^bb0(%x: tensor<256xf32>, %i: index):
    %old = tensor.extract %x[%i] : tensor<256xf32>
    %low = arith.cmpf olt, %old, %v : f32
    %y = scf.if %low -> tensor<256xf32> {
      %z = func.call @put(%x, %v, %i) : (tensor<256xf32>, f32, index) -> tensor<256xf32>
      scf.yield %z : tensor<256xf32>
    } else {
      scf.yield %x : tensor<256xf32>
    }
    %j = arith.addi %i, %c1 : index
    scf.yield %y, %j : tensor<256xf32>, index
  }
  return %r#0 : tensor<256xf32>
}
// -----
// A part of a read-only tensor is updated. One copy of the whole is enough, with the update made in it.
// CHECK: memref.alloc() {{.*}} memref<64xf32>
// CHECK: memref.copy {{.*}} : memref<64xf32
func.func @f(%t: tensor<64xf32> {bufferization.writable = false}, %v: f32, %i: index) -> tensor<64xf32> {
  %part = tensor.extract_slice %t[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
  %new = tensor.insert %v into %part[%i] : tensor<8xf32>
  %r = tensor.insert_slice %new into %t[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
  return %r : tensor<64xf32>
}
// -----
// No symbol proves that the old row is smaller than its cache, but it can't be larger.
// CHECK: memref.alloc({{.*}} memref<?xf32>
// CHECK-COUNT-2: memref.copy {{.*}} : memref<?xf32
func.func @f(%cache: tensor<?x?xf32>, %new: tensor<?xf32>, %i: index, %n: index) -> (tensor<?x?xf32>, tensor<?xf32>) {
  %old = tensor.extract_slice %cache[%i, 0] [1, %n] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %r = tensor.insert_slice %new into %cache[%i, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<?x?xf32>
  return %r, %old : tensor<?x?xf32>, tensor<?xf32>
}
// -----
// A tile of dynamic size is reshaped, updated and shaped back.
// OPTIONS: function-boundary-type-conversion=identity-layout-map
// CHECK: memref.store
func.func @f(%t: tensor<?xf32>, %v: f32, %o: index, %n: index, %rows: index) -> tensor<?xf32> {
  %part = tensor.extract_slice %t[%o] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %wide = tensor.expand_shape %part [[0, 1]] output_shape [%rows, 1] : tensor<?xf32> into tensor<?x1xf32>
  %new = tensor.insert %v into %wide[%o, %o] : tensor<?x1xf32>
  %flat = tensor.collapse_shape %new [[0, 1]] : tensor<?x1xf32> into tensor<?xf32>
  %r = tensor.insert_slice %flat into %t[%o] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
// -----
// A reader doesn't move past an effect.
// CHECK: memref.alloc()
// CHECK: memref.copy
// CHECK: cf.assert
// CHECK: memref.load
func.func @f(%t: tensor<64xf32>, %v: f32, %i: index, %j: index, %in_bounds: i1) -> (tensor<64xf32>, f32) {
  %new = tensor.insert %v into %t[%i] : tensor<64xf32>
  cf.assert %in_bounds, "j is out of bounds"
  %old = tensor.extract %t[%j] : tensor<64xf32>
  return %new, %old : tensor<64xf32>, f32
}
// -----
// A masked write is in place, and its copy, where it needs one, goes before the mask.
// CHECK: memref.alloc()
// CHECK: memref.copy
// CHECK-COUNT-2: vector.mask
// UNLIKE ONE-SHOT
func.func @f(%t: tensor<8xf32>, %v: vector<8xf32>, %m: vector<8xi1>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = vector.mask %m { vector.transfer_write %v, %t[%c0] : vector<8xf32>, tensor<8xf32> } : vector<8xi1> -> tensor<8xf32>
  %b = vector.mask %m { vector.transfer_write %v, %t[%c1] : vector<8xf32>, tensor<8xf32> } : vector<8xi1> -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}
// -----
// MLIR would copy a strided tensor to flatten it. The copy that the update needs is made first, and serves for both.
// CHECK: memref.alloc()
// CHECK: memref.copy
// CHECK: memref.collapse_shape
func.func @f(%t: tensor<4x4xf32>, %v: f32, %i: index) -> (tensor<4x4xf32>, tensor<16xf32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  %new = tensor.insert %v into %flat[%i] : tensor<16xf32>
  return %t, %new : tensor<4x4xf32>, tensor<16xf32>
}
// -----
// A tensor of unknown rank is copied where its rank is still known.
// CHECK: memref.alloc()
// CHECK: memref.copy
// CHECK: call @printMemrefF32
// UNLIKE ONE-SHOT
func.func private @printMemrefF32(tensor<*xf32>)
func.func @f() {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %any = tensor.cast %ones : tensor<4xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
