// A decode loop: store row i of the cache, then attend to rows 0 to i-1 of the old cache.
func.func @decode(%cache: tensor<512x64xf32>, %q0: tensor<64xf32>, %s0: tensor<512xf32>, %n: index) -> (tensor<512x64xf32>, tensor<512xf32>) {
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
