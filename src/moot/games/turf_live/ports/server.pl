use strict;
use IO::Socket::INET;

open my $conf, '<', 'rates.conf' or die $!;
my %rates = map { split } <$conf>;

sub answer {
    my ($path, $query) = split /\?/, shift, 2;
    return (200, 'ok') if $path eq '/health';
    return (404, 'not found') if $path ne '/quote';
    my ($grams, $zone) = map { $query =~ /(?:^|&)$_=(\d+)(?:&|$)/ ? $1 : 0 } qw(grams zone);
    return (400, 'bad request') if $grams < 1 || $zone < 1 || $zone > 4;
    my $cents = $rates{base} + int(($grams + 499) / 500) * $rates{per_500g} + ($zone - 1) * $rates{per_zone};
    $cents += int($cents / 2) if $grams > $rates{heavy_grams};
    return (200, $cents);
}

$SIG{PIPE} = 'IGNORE';
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1:8080', Listen => 16, ReuseAddr => 1) or die $!;
while (my $client = $server->accept) {
    my (undef, $url) = split ' ', <$client> // '';
    while (<$client>) { last if /^\r?$/ }
    printf $client "HTTP/1.0 %d -\r\n\r\n%s\n", answer($url);
}
